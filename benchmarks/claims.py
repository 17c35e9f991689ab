"""Time the command line's start, the counting bounds and the checks, each as a whole command."""

import subprocess
import sys
import time

from rich.console import Console
from rich.table import Table

TARGET_SECONDS = {
    "--help": 0.3,
    "bounds 5-50x6-5": 0.5,
    "bounds 784-1000x10-10": 0.5,
    "bounds 3072-4096x20-10": 3,
    "build tent --set teeth=100000": 2,
    "check lemma-1": 5,
    "check": 60,
}


def seconds(arguments: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "exactrelu", *arguments.split()]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    seconds("check lemma-1")  # The first run ever compiles the region engine.
    table = Table("exactrelu", "seconds", "target", "met")
    for arguments, target in TARGET_SECONDS.items():
        taken = seconds(arguments)
        table.add_row(arguments, f"{taken:.2f}", str(target), "yes" if taken <= target else "NO")
    Console().print(table)


if __name__ == "__main__":
    main()
