"""What the benchmarks share: their options, their clocks and their table."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import exactrelu as er
from benchmarks.networks import random_layers


class Row(NamedTuple):
    job: str
    measured: str
    target: str = ""
    met: bool | None = None


class Finished(NamedTuple):
    printed: bytes
    seconds: float
    megabytes: float


def random_network(widths):
    """The seeded network of these widths, with the cube [-1, 1]^n as its domain."""
    return er.Network(random_layers(widths), domain=er.Box.cube(widths[0], -1, 1))


def once(job, *arguments, **keywords):
    """A call's result and its CPU seconds."""
    start = time.process_time()
    return job(*arguments, **keywords), time.process_time() - start


def best(job, *arguments, **keywords):
    """The least CPU seconds of up to five calls. None starts after half a second."""
    times = []
    while len(times) < 5 and sum(times) < 0.5:
        times.append(once(job, *arguments, **keywords)[1])
    return min(times)


def command(*arguments):
    """Run ``exactrelu`` and time it by the wall clock, from starting Python to its exit."""
    line = [sys.executable, "-m", "exactrelu", *arguments]
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.PIPE) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: exactrelu {' '.join(map(str, arguments))}")
    return Finished(printed, seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def timed(job, seconds, target=None):
    """The row for a time that should be at most ``target`` seconds."""
    if target is None:
        return Row(job, duration(seconds))
    return Row(job, duration(seconds), f"{target:g} s", seconds <= target)


def run(rows, description, *, published=(), longer=False):
    """Print ``rows(options)`` as a Markdown table, working in a temporary folder.

    A script that names ``published`` files takes their folder as ``options.folder``, and one with
    ``longer`` rows takes ``options.all``.
    """
    parser = argparse.ArgumentParser(description=description)
    if published:
        wanted = f"holds {', '.join(published)}; without it their rows are left out"
        parser.add_argument("folder", nargs="?", type=lambda x: Path(x).resolve(), help=wanted)
    if longer:
        parser.add_argument("--all", action="store_true", help="add the rows that take long")
    options = parser.parse_args()
    for name in published:
        if options.folder and not (options.folder / name).is_file():
            parser.error(f"{options.folder} has no {name}")
    print("| Job | Measured | Target | Met |\n|---|--:|--:|---|")
    with TemporaryDirectory() as scratch, chdir(scratch):
        for *cells, met in rows(options):
            verdict = "" if met is None else "yes" if met else "**no**"
            print("|", " | ".join([*cells, verdict]), "|", flush=True)
