"""Time certificates and the native file against their targets, in CPU seconds on one core.

Run ``python benchmarks/certificates.py [FOLDER]``. The ACAS Xu row needs a folder with
``acasxu_1_4.onnx`` and ``acasxu_prop_4.vnnlib``, and is left out without it.
"""

import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from questions import random_network, seconds

import exactrelu as er
from exactrelu.checking.certificates import verify_certificate, write_certificate
from exactrelu.formats import fingerprint


def certificate_row(name: str, network: er.Network, box: er.Box, target: str, path: Path) -> str:
    regions = er.count_regions(network, box, workers=1)
    writing = seconds(lambda: write_certificate(network, box, path, workers=1))
    checking = seconds(lambda: verify_certificate(network, path, box))
    megabytes = path.stat().st_size / 1e6
    return f"{name:18}{regions:>10,}{writing:>8.2f}{checking:>8.2f}{megabytes:>8.2f}  {target}"


def file_row(name: str, network: er.Network, path: Path) -> str:
    saving = seconds(lambda: er.save(network, path))
    loading = seconds(lambda: er.load(path))
    hashing = seconds(lambda: fingerprint(network))
    megabytes = path.stat().st_size / 1e6
    figures = (f"{figure:>8.2f}" for figure in (saving, loading, megabytes, hashing))
    return f"{name:18}{network.nodes:>10,}{''.join(figures)}"


def sparse_network(width: int, depth: int) -> er.Network:
    rows = [{i: Fraction(i + 1, 3), (i + 1) % width: -2} for i in range(width)]
    biases = [Fraction(i, 7) for i in range(width)]
    return er.Network([er.AffineMap.sparse(rows, biases, width)] * depth)


def main() -> None:
    cases = [
        ("2d-small", random_network(2, 16, 16, 1), er.Box.cube(2, -1, 1), "verify in 5 s"),
        ("3d-small", random_network(3, 16, 16, 1), er.Box.cube(3, -1, 1), ""),
    ]
    for published in map(Path, sys.argv[1:2]):
        network = er.load(published / "acasxu_1_4.onnx")
        box = er.load_domain(published / "acasxu_prop_4.vnnlib")
        cases.append(("ACAS Xu 1_4, P4", network, box, "verify in 120 s, under 50 MB"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "benchmark.json"
        print(f"{'certificate':18}{'regions':>10}{'write':>8}{'verify':>8}{'MB':>8}  target")
        for case in cases:
            print(certificate_row(*case, path))
        print(f"\n{'native file':18}{'nodes':>10}{'save':>8}{'load':>8}{'MB':>8}{'hash':>8}")
        print(file_row("1-256×8-1, floats", random_network(1, *[256] * 8, 1), path))
        print(file_row("sparse, fractions", sparse_network(1000, 999), path))


if __name__ == "__main__":
    main()
