"""Time ``exactrelu plot`` as a whole command, from starting Python to the finished file."""

from pathlib import Path

import exactrelu as er
from benchmarks.harness import command, random_network, run, timed
from benchmarks.networks import SHAPES
from exactrelu.constructions import generators, space_filling, tent

# 2d-mid has 19,841 regions, and the target is 5 s for 20,000.
SECONDS = {
    "regions 2d-mid.json -o out.png": 5,
    "regions 2d-mid.json -o out.svg": 5,
    "regions 2d-mid.json -o out.pdf": 5,
    "regions 2d-mid.json --set fill=none -o out.png": 5,
    "regions 2d-small.json -o out.png": None,
    "pieces 16384-pieces.json -o out.png": None,
    "cdfs generator.json --target normal -o out.png": None,
}
LONGER = (
    "regions 2d-mid.json --set fill=slope -o out.png",
    "curve cube.json -o out.png",
    "counts -o out.png",
    "tradeoff -o out.png",
    "sizes -o out.png",
)


def rows(options):
    networks = {name: random_network(SHAPES[name].widths) for name in ("2d-mid", "2d-small")} | {
        "16384-pieces": tent(2, 14),
        "cube": space_filling(1, 3, 16, 2).network(),
        "generator": generators.shallow_normal(1024),
    }
    for name, network in networks.items():
        er.save(network, f"{name}.json")
    # The first run ever compiles the region engine and lists the fonts.
    command("plot", "regions", "2d-small.json", "-o", "out.png")
    for line in (*SECONDS, *(LONGER if options.all else ())):
        seconds = command("plot", *line.split()).seconds
        kilobytes = Path(line.split()[-1]).stat().st_size // 1000
        yield timed(f"`plot {line}`: {kilobytes:,} kB", seconds, SECONDS.get(line))


if __name__ == "__main__":
    run(rows, __doc__, longer=True)
