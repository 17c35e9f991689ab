"""Time certificates and the native file, in CPU seconds on one core."""

from fractions import Fraction
from pathlib import Path

import exactrelu as er
from benchmarks.harness import Row, best, once, random_network, run, timed
from benchmarks.networks import SHAPES
from exactrelu.checking.certificates import verify_certificate, write_certificate
from exactrelu.formats import fingerprint

ACAS = "acasxu_1_4.onnx", "acasxu_prop_4.vnnlib"


def certificate(name, network, box, seconds=None, megabytes=None):
    path = Path("certificate.jsonl")
    regions, writing = once(write_certificate, network, box, path, workers=1)
    yield timed(f"{name}: certify {regions:,} regions", writing)
    yield timed(f"{name}: verify", best(verify_certificate, network, path, box), seconds)
    size = path.stat().st_size / 1e6
    target = (f"{megabytes} MB", size <= megabytes) if megabytes else ()
    yield Row(f"{name}: certificate", f"{size:.2f} MB", *target)


def native_file(name, network):
    path = Path("network.json")
    saving = best(er.save, network, path)
    yield timed(f"{name}: save {path.stat().st_size / 1e6:.1f} MB", saving)
    yield timed(f"{name}: load", best(er.load, path))
    yield timed(f"{name}: fingerprint", best(fingerprint, network))


def sparse_network(width, depth):
    weights = [{i: Fraction(i + 1, 3), (i + 1) % width: -2} for i in range(width)]
    biases = [Fraction(i, 7) for i in range(width)]
    return er.Network([er.AffineMap.sparse(weights, biases, width)] * depth)


def rows(options):
    er.count_regions(random_network([2, 4, 1]))  # Loading the kernel is not timed.
    for name, target in (("2d-small", 5), ("3d-small", None)):
        network = random_network(SHAPES[name].widths)
        yield from certificate(name, network, network.domain, target)
    yield from native_file("1d-deep", random_network(SHAPES["1d-deep"].widths))
    if options.all:
        yield from native_file("a million sparse nodes", sparse_network(1000, 999))
    if options.all and options.folder:
        model, box = (options.folder / name for name in ACAS)
        yield from certificate("ACAS Xu 1_4, P4", er.load(model), er.load_domain(box), 120, 50)


if __name__ == "__main__":
    run(rows, f"{__doc__} ACAS Xu needs both the folder and --all.", published=ACAS, longer=True)
