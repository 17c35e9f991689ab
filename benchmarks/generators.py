"""Build, certify and save each generator as a whole command, against its targets.

Run ``python benchmarks/generators.py``. ``--sizes`` compares the methods' node counts instead.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

from rich.console import Console
from rich.table import Table

import exactrelu as er
from exactrelu.constructions import build

SECONDS, MEGABYTES, EVALUATION_SECONDS = 20, 2000, 2
NODES = {
    ("normal-cdf", "1e-6"): 700,
    ("normal-cdf", "1e-12"): 6_500,
    ("normal-quantile", "1e-6"): 25_000,
    ("normal-quantile", "1e-12"): 25_000,
    ("box-muller", "1e-6"): 25_000,
    ("box-muller", "1e-12"): 25_000,
    ("normal-to-uniform", "1e-6"): 8,
    ("normal-to-uniform", "1e-12"): 12,
    ("uniform-to-normal", "1e-6"): 115,
    ("uniform-to-normal", "1e-12"): 280,
}
METHODS = {
    "normal-cdf": ("shallow", "clenshaw", "paper"),
    "normal-quantile": ("shallow", "piecewise", "clenshaw", "paper"),
    "box-muller": ("shallow", "piecewise", "clenshaw", "paper"),
    "normal-to-uniform": ("fold", "shallow", "clenshaw", "paper"),
    "uniform-to-normal": ("shallow", "dice", "clenshaw", "paper"),
}
ACCURACIES = ("1e-1", "1e-3", "1e-6", "1e-12")


def run(name: str, eps: str, output: Path) -> tuple[dict[str, object], float, float]:
    """The command's report, its seconds and its peak megabytes."""
    arguments = ["build", name, "--set", f"eps={eps}", "--json", "-o", str(output)]
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "exactrelu", *arguments], stdout=subprocess.PIPE
    )
    report = json.load(child.stdout)
    _, _, usage = os.wait4(child.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return report, time.perf_counter() - start, megabytes


def builds() -> Table:
    table = Table("build", "eps", "method", "nodes", "limit", "s", "MB", "met")
    table.caption = f"Targets: {SECONDS} s and {MEGABYTES:,} MB for each."
    with tempfile.TemporaryDirectory() as folder:
        for (name, eps), limit in NODES.items():
            report, seconds, megabytes = run(name, eps, Path(folder, "net.json"))
            met = report["nodes"] <= limit and seconds <= SECONDS and megabytes <= MEGABYTES
            sizes = (f"{report['nodes']:,}", f"{limit:,}", f"{seconds:.2f}", f"{megabytes:.0f}")
            table.add_row(name, eps, report["method"], *sizes, "yes" if met else "NO")
    return table


def evaluations() -> Table:
    built = build("uniform-to-normal", eps="1e-6", method="clenshaw")
    table = Table(f"Theorem 9 by Clenshaw at 1e-6, {built.nodes:,} nodes", "s", "target", "met")
    for form, function in {"circuit": built, "written network": built.network()}.items():
        for point in (Fraction(1, 3), Fraction(0.9)):
            start = time.perf_counter()
            function(point)
            seconds = time.perf_counter() - start
            met = "yes" if seconds <= EVALUATION_SECONDS else "NO"
            job = f"{form} at {float(point):.2f}"
            table.add_row(job, f"{seconds:.2f}", str(EVALUATION_SECONDS), met)
    return table


def nodes(name: str, eps: str, method: str) -> str:
    try:
        return f"{build(name, eps=eps, method=method).nodes:,}"
    except er.LimitError:
        return "refused"


def sizes() -> Table:
    table = Table("build", "method", *ACCURACIES)
    for name, methods in METHODS.items():
        for method in methods:
            table.add_row(name, method, *(nodes(name, eps, method) for eps in ACCURACIES))
    return table


if __name__ == "__main__":
    for tabulate in [sizes] if "--sizes" in sys.argv else [builds, evaluations]:
        Console(width=110).print(tabulate())
