"""Time the questions about a network against their targets, in CPU seconds on one core.

Run ``python benchmarks/questions.py [FOLDER]``. The rows for published networks need a folder with
``mnist_3_50.onnx``, ``acasxu_1_1.onnx`` and ``acasxu_prop_4.vnnlib``, and are left out without it.
The three images that span the MNIST plane are drawn here, as strokes.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from fractions import Fraction
from functools import partial
from io import StringIO
from itertools import pairwise
from pathlib import Path

import numpy as np

import exactrelu as er
from exactrelu.cli import main

Row = tuple[str, str, str, bool | None]

STROKES = (
    [(14, 5), (14, 23)],
    [(7, 7), (21, 7), (12, 23)],
    [(14, 5), (8, 10), (8, 18), (14, 23), (20, 18), (20, 10), (14, 5)],
)
"""The digits 1, 7 and 0, as the (column, row) of each corner."""


def seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The best of up to five runs, within a budget."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def random_network(*widths: int) -> er.Network:
    rng = np.random.default_rng(0)
    return er.Network(
        (
            (rng.uniform(-1, 1, (after, before)) * np.sqrt(6 / before)).astype(np.float32),
            (rng.uniform(-1, 1, after) / np.sqrt(before)).astype(np.float32),
        )
        for before, after in pairwise(widths)
    )


def against_counting(name: str, network: er.Network, box: er.Box) -> Iterator[Row]:
    counting = seconds(partial(er.count_regions, network, box, workers=1))
    yield f"{name}: count", f"{counting:.3f} s", "", None
    centre = [(low + high) / 2 for low, high in box.bounds]
    for job, question, target in (
        ("range", er.output_range, 2),
        ("maximal regions", er.count_maximal_regions, 10),
        ("graph", er.adjacency, 10),
        ("region at a point", lambda network, box: er.region_at(network, centre, box), None),
        ("stable units", er.stable_units, None),
        ("Lipschitz, max norm", partial(er.lipschitz, norm="max"), None),
        ("Lipschitz, 2-norm", er.lipschitz, None),
        ("shares of classes", lambda network, box: er.decision_regions(network, box).shares, None),
    ):
        taken = seconds(partial(question, network, box))
        measured = f"{taken:.3f} s = {taken / counting:.1f}x"
        met = None if target is None else taken <= target * counting
        yield f"{name}: {job}", measured, f"{target}x" if target else "", met


def streaming(network: er.Network, scratch: Path) -> Iterator[Row]:
    er.save(network, scratch / "net.json")
    regions = er.count_regions(network, er.Box.cube(network.inputs, -1, 1))
    for name in ("regions.jsonl", "regions.csv"):

        def command(name: str = name) -> None:
            with suppress(SystemExit), redirect_stdout(StringIO()):
                main(["regions", f"{scratch}/net.json", "--box=-1:1", "-o", f"{scratch}/{name}"])

        rate = regions / seconds(command)
        if len((scratch / name).read_bytes().splitlines()) < regions:
            raise SystemExit(f"{name} is incomplete")
        yield f"2d-mid: writing {name}", f"{rate:,.0f} a second", "5,000", rate >= 5000


def image(corners: list[tuple[int, int]]) -> list[str]:
    pen = np.vstack([np.linspace(start, end) for start, end in pairwise(corners)])
    pixels = np.array([(column, row) for row in range(28) for column in range(28)])
    distances = np.linalg.norm(pixels[:, None] - pen, axis=2).min(axis=1)
    return [f"{round(255 * ink)}/255" for ink in np.clip(2 - distances, 0, 1)]


def mnist_plane(model: Path, scratch: Path) -> Row:
    plane = scratch / "plane.json"
    plane.write_text(json.dumps({"slice": {"points": list(map(image, STROKES))}}))
    program = [sys.executable, "-c", "from exactrelu.cli import main; main()"]
    before = os.times()
    printed = subprocess.check_output([*program, "count", model, "--domain", plane, "--json"])
    after = os.times()
    taken, busy = after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])
    job = f"MNIST plane, {json.loads(printed)['regions']:,} regions: whole command"
    return job, f"{taken:.2f} s ({busy:.2f} CPU)", "3 s", taken <= 3


def batch_evaluation(network: er.Network) -> Row:
    """Compare with the loop that anyone would write, on points that are 64-bit floats."""
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (1000, network.inputs))
    layers = [(layer.affine.weights, layer.affine.biases) for layer in network.layers]

    def plain(point: np.ndarray) -> tuple[Fraction, ...]:
        values = list(map(Fraction, point))
        for weights, biases in layers:
            rows = zip(weights, biases, strict=True)
            sums = [sum(w * x for w, x in zip(row, values, strict=True)) + b for row, b in rows]
            values = [max(z, 0) for z in sums]
        return tuple(sums)

    few = points[:20]
    if network.evaluate(few) != list(map(plain, few)):
        raise SystemExit("the two evaluations disagree")
    looped = seconds(lambda: list(map(plain, few))) / len(few)
    ratio = looped / (seconds(partial(network.evaluate, points)) / len(points))
    return "ACAS Xu: batch against a Fraction loop", f"{ratio:.0f}x as fast", "20x", ratio >= 20


def rows(published: Path | None, scratch: Path) -> Iterator[Row]:
    er.adjacency(random_network(2, 4, 1))  # Imports and compilation are not timed.
    plane = random_network(2, 64, 64, 64, 64, 1)
    yield from against_counting("2d-mid", plane, er.Box.cube(2, -1, 1))
    yield from streaming(plane, scratch)
    yield from against_counting("3d-mid", random_network(3, 32, 32, 32, 1), er.Box.cube(3, -1, 1))
    if published is not None:
        acas = er.load(published / "acasxu_1_1.onnx")
        box = er.load_domain(published / "acasxu_prop_4.vnnlib")
        yield from against_counting("ACAS Xu P4", acas, box)
        yield batch_evaluation(acas)
        yield mnist_plane(published / "mnist_3_50.onnx", scratch)


if __name__ == "__main__":
    print(f"{'job':44}{'measured':>22}{'target':>8}")
    with tempfile.TemporaryDirectory() as folder:
        published = Path(sys.argv[1]) if sys.argv[1:] else None
        for job, measured, target, met in rows(published, Path(folder)):
            verdict = {True: "met", False: "MISSED", None: ""}[met]
            print(f"{job:44}{measured:>22}{target:>8}  {verdict}".rstrip(), flush=True)
