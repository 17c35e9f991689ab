"""Count regions beside regioncam and PPL, and check every count.

    python -m benchmarks.counting [--seed N] [--acas acasxu_1_1.onnx] [ROW ...]

Each program runs in a process of its own, on one core. A time is the best of several runs, in
CPU seconds from arrays to the count, without imports or compilation.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from benchmarks.networks import ACAS_BOXES, SHAPES, layers

YARDSTICK = "2d-mid"

EDGE_SUBDIVISION = {
    "3d-small": 0.19,
    "3d-mid": 5.5,
    "4d-mid": 63,
    "5d-mid": 46,
    "8d-small": 6.6,
    "ACAS Xu P4": 8.5,
    "ACAS Xu P3": 46,
    "ACAS Xu P1": 72,
}
"""Berzins's edge subdivision is the fastest peer past two inputs, but is not on PyPI. These are
its times at seed 0 from a separate run, as multiples of regioncam's time on the yardstick."""

HEADLINE = ("1d-deep", "2d-mid", *EDGE_SUBDIVISION)

# regioncam needs over 11 GB on the first, and PPL takes minutes on the rest.
BEYOND = {
    "regioncam": {"2d-large"},
    "ppl": {"2d-large", "3d-large", "4d-mid", "5d-mid", *ACAS_BOXES},
}

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    # These keep freed memory in the process, which makes the peers faster.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
}


class Result(NamedTuple):
    regions: int
    seconds: float
    megabytes: float


def exactrelu_job(row, options):
    import exactrelu as er

    er.count_regions(er.Network([([[1]], [0])]))
    if row in ACAS_BOXES:
        arrays = [
            (np.array(layer.affine.weights, np.float32), np.array(layer.affine.biases, np.float32))
            for layer in er.load(options.acas).layers
        ]
        bounds = [side.split(":") for side in ACAS_BOXES[row][0].split(",")]
    else:
        arrays, bounds = layers(row, options.seed), [(-1, 1)] * SHAPES[row].widths[0]
    return lambda: er.count_regions(er.Network(arrays), er.Box(bounds), workers=1)


def regioncam_job(row, options):
    import regioncam

    hidden = [(np.ascontiguousarray(w.T), b) for w, b in layers(row, options.seed)[:-1]]
    is_line = SHAPES[row].widths[0] == 1

    def job():
        cells = regioncam.Regioncam1D(2.0) if is_line else regioncam.Regioncam(1.0)
        for weights, biases in hidden:
            cells.linear(weights, biases)
            cells.relu()
        return cells.num_edges if is_line else cells.num_faces

    return job


def ppl_job(row, options):
    from tests import oracle

    stack = [(w, b, "r" * len(b)) for w, b in layers(row, options.seed)]
    cube = oracle.box([(-1, 1)] * SHAPES[row].widths[0])
    return lambda: sum(1 for _ in oracle.regions(stack, cube))


JOBS = {"exactrelu": exactrelu_job, "regioncam": regioncam_job, "ppl": ppl_job}


def measure_here(program, row, options):
    job, times = JOBS[program](row, options), []
    while len(times) < 50 and sum(times) < 1.5:
        start = time.process_time()
        regions = job()
        times.append(time.process_time() - start)
    return Result(regions, min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def measure(program, row, options):
    """A program's result on a row, or None if it cannot do that row in the time allowed."""
    is_planar = row in SHAPES and SHAPES[row].widths[0] <= 2
    if row in BEYOND.get(program, ()) or (program == "regioncam" and not is_planar):
        return None
    command = [
        sys.executable,
        "-m",
        __spec__.name,
        "--only",
        program,
        f"--seed={options.seed}",
        row,
    ]
    command += [f"--acas={options.acas}"] if options.acas else []
    timeout = options.ppl_seconds if program == "ppl" else None
    try:
        output = subprocess.check_output(command, env=os.environ | ENVIRONMENT, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return Result(*json.loads(output))


def recount(row, options):
    """With no exact peer, count again with each layer's units reversed.

    Reversing the units changes every cut, so the two searches share no intermediate cell.
    """
    import exactrelu as er

    first, *rest = layers(row, options.seed)
    mirrored = [(first[0][::-1], first[1][::-1]), *((w[::-1, ::-1], b[::-1]) for w, b in rest)]
    return er.count_regions(er.Network(mirrored), er.Box.cube(SHAPES[row].widths[0], -1, 1))


def expected_count(row, ppl, options):
    if ppl:
        return ppl.regions, "PPL"
    if row in ACAS_BOXES:
        return ACAS_BOXES[row][1], "known"
    if options.seed == 0 and SHAPES[row].regions:
        return SHAPES[row].regions, "known"
    return recount(row, options), "recount"


def milliseconds(seconds):
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def report(options):
    yardstick = measure("regioncam", YARDSTICK, argparse.Namespace(**vars(options) | {"seed": 0}))
    print(f"Yardstick: {milliseconds(yardstick.seconds)} ms. A star marks a wrong count.\n")
    print("| Network | Regions | Checked by | ms | MB | Float peer, ms | Ratio | PPL, ms | Ratio |")
    print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
    ratios, wrong = {}, []
    for row in options.rows or [*SHAPES, *(ACAS_BOXES if options.acas else ())]:
        ours, peer, ppl = (measure(program, row, options) for program in JOBS)
        expected, source = expected_count(row, ppl, options)
        wrong += [row] * (ours.regions != expected)
        has_estimate = options.seed == 0 or row in ACAS_BOXES
        estimate = has_estimate * EDGE_SUBDIVISION.get(row, 0) * yardstick.seconds
        peer_seconds = peer.seconds if peer else estimate
        mark = "*" * (peer.regions != expected) if peer else " (estimate)"
        ratios[row] = peer_seconds / ours.seconds
        cells = [row, f"{ours.regions:,}" + "*" * (row in wrong), source]
        cells += [milliseconds(ours.seconds), f"{ours.megabytes:.0f}"]
        cells += (
            [milliseconds(peer_seconds) + mark, f"{ratios[row]:.1f}"] if ratios[row] else [""] * 2
        )
        cells += (
            [milliseconds(ppl.seconds), f"{ppl.seconds / ours.seconds:,.0f}"] if ppl else [""] * 2
        )
        print("|", " | ".join(cells), "|", flush=True)
    if headline := [ratios[row] for row in HEADLINE if ratios.get(row)]:
        print(f"\nGeometric mean of {len(headline)} headline rows: {geometric_mean(headline):.1f}")
    if wrong:
        sys.exit(f"wrong counts: {', '.join(wrong)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join([*SHAPES, *ACAS_BOXES]))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--acas", metavar="FILE", help="ACAS Xu's network 1_1, for three more rows")
    parser.add_argument("--ppl-seconds", type=float, default=10, help="PPL's time for each row")
    parser.add_argument("--only", choices=JOBS, help="time one program on one row, as JSON")
    options = parser.parse_args()
    if options.only:
        print(json.dumps(measure_here(options.only, options.rows[0], options)))
    else:
        report(options)


if __name__ == "__main__":
    main()
