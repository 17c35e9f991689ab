"""Time ``exactrelu plot`` as a whole command, from starting Python to the finished file.

Run ``python benchmarks/drawing.py``. The target is 5 s for 20,000 regions.
"""

import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

import exactrelu as er
from exactrelu.constructions import generators, space_filling, tent

SECONDS = 5
TARGETED = (
    "regions 19841-regions.json -o out.png",
    "regions 19841-regions.json -o out.svg",
    "regions 19841-regions.json -o out.pdf",
    "regions 19841-regions.json --set fill=none -o out.png",
)
OTHERS = (
    "regions 19841-regions.json --set fill=slope -o out.png",
    "regions 317-regions.json -o out.png",
    "pieces 16384-pieces.json -o out.png",
    "curve cube.json -o out.png",
    "cdfs generator.json --target normal -o out.png",
    "counts -o out.png",
    "tradeoff -o out.png",
    "sizes -o out.png",
)


def random_network(widths: list[int]) -> er.Network:
    generator = np.random.default_rng(0)
    layers = []
    for before, after in pairwise(widths):
        weights = generator.uniform(-1, 1, (after, before)) * np.sqrt(6 / before)
        biases = generator.uniform(-1, 1, after) / np.sqrt(before)
        layers.append((weights.astype(np.float32), biases.astype(np.float32)))
    return er.Network(layers, domain=er.Box.cube(widths[0], -1, 1))


def write_networks(folder: Path) -> None:
    planes = random_network([2, 64, 64, 64, 64, 1]), random_network([2, 16, 16, 1])
    # Counting for the names also compiles the kernel, which is not what is timed.
    networks = {f"{er.count_regions(plane)}-regions": plane for plane in planes} | {
        "16384-pieces": tent(2, 14),
        "cube": space_filling(1, 3, 16, 2).network(),
        "generator": generators.shallow_normal(1024),
    }
    for name, network in networks.items():
        er.save(network, folder / f"{name}.json")


def main() -> None:
    table = Table("exactrelu plot", "s", "kB", "target", "met")
    with tempfile.TemporaryDirectory() as folder:
        write_networks(Path(folder))
        for line in (*TARGETED, *OTHERS):
            command = [sys.executable, "-m", "exactrelu", "plot", *line.split()]
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
            kilobytes = Path(folder, command[-1]).stat().st_size // 1000
            verdict = (str(SECONDS), "yes" if seconds <= SECONDS else "NO")
            table.add_row(line, f"{seconds:.2f}", f"{kilobytes:,}", *verdict * (line in TARGETED))
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
