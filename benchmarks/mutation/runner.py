"""Break a copy of the product in one place at a time, and see whether its tests notice.

A list of mutants is a module of this folder that ends with ``main(MUTANTS)``. From the root of
the checkout, ``python -m benchmarks.mutation.NAME`` runs it; see ``--help`` for running a part.
"""

import argparse
import compileall
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import NamedTuple

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


class Mutant(NamedTuple):
    """One deliberate fault.

    Attributes
    ----------
    file
        Relative to the checkout.
    old, new
        The text to replace, which must occur exactly once, and its replacement.
    tests
        Arguments for pytest, as typed in a shell.
    harmless
        For a mutant expected to survive, why it can change no result.
    """

    file: str
    old: str
    new: str
    tests: str
    harmless: str = ""


class Copy:
    """The product and its tests in a scratch folder, imported in place of the installed ones."""

    def __init__(self, scratch: Path, timeout: float) -> None:
        self.root, self.timeout = scratch / "checkout", timeout
        # The compiled kernel is copied too, and stays valid until a mutant changes its sources.
        for folder in ["exactrelu", "proofs", "tests", "docs"]:
            ignore = shutil.ignore_patterns("*.pyc")
            shutil.copytree(CHECKOUT / folder, self.root / folder, ignore=ignore)
        for file in ["pyproject.toml", "README.md"]:
            shutil.copy(CHECKOUT / file, self.root)
        (self.root / "exactrelu" / "proofs").symlink_to(self.root / "proofs")
        (scratch / "shared").symlink_to(CHECKOUT.parent / "shared")
        # Bytecode checked by time and size could miss a mutant written within the second.
        compileall.compile_dir(
            self.root, quiet=2, invalidation_mode=PycInvalidationMode.CHECKED_HASH
        )
        probe = "import exactrelu.proofs as p; print(p.__file__)"
        imported = subprocess.check_output(
            [sys.executable, "-c", probe], cwd=scratch, env=self._environment(), text=True
        )
        if not Path(imported.strip()).is_relative_to(self.root):
            sys.exit(f"the tests would import {imported.strip()}, not the copy")

    def _environment(self) -> dict[str, str]:
        return os.environ | {"PYTHONPATH": str(self.root), "PYTHONDONTWRITEBYTECODE": "1"}

    def test(self, tests: str) -> int | None:
        """Pytest's exit status, or None if it ran out of time."""
        process = subprocess.Popen(
            [sys.executable, "-m", "pytest", "-x", "-q", "--tb=no", *shlex.split(tests)],
            cwd=self.root,
            env=self._environment(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            return process.wait(self.timeout)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Workers must not outlive their test.
            process.wait()
            # A failing example remembered from one mutant must not help to kill the next.
            shutil.rmtree(self.root / ".hypothesis" / "examples", ignore_errors=True)

    def outcome(self, mutant: Mutant) -> str:
        """Killed, timed out, survived, harmless, or invalid if the mutant tested nothing."""
        path = self.root / mutant.file
        source = path.read_text(encoding="utf-8")
        if source.count(mutant.old) != 1:
            return f"invalid (the old text occurs {source.count(mutant.old)} times)"
        path.write_text(source.replace(mutant.old, mutant.new), encoding="utf-8")
        try:
            status = self.test(mutant.tests)
        finally:
            path.write_text(source, encoding="utf-8")
        if status is None:
            return "timed out"
        if status == pytest.ExitCode.OK:
            return "harmless" if mutant.harmless else "survived"
        if status == pytest.ExitCode.TESTS_FAILED or status < 0:
            return "killed"
        return f"invalid (pytest exited with {status})"


def main(mutants: Sequence[Mutant]) -> None:
    """Print each mutant's outcome. Exit with 1 if one survives unexplained or is invalid."""
    parser = argparse.ArgumentParser()
    parser.add_argument("numbers", nargs="*", type=int, help="run only these mutants")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each mutant")
    options = parser.parse_args()
    chosen = [(n, m) for n, m in enumerate(mutants, 1) if n in (options.numbers or [n])]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up when terminated, too.

    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="exactrelu-mutants-") as scratch:
        copy = Copy(Path(scratch), options.timeout)
        passes_unmutated: dict[str, bool] = {}
        for number, mutant in chosen:
            if mutant.tests not in passes_unmutated:
                passes_unmutated[mutant.tests] = copy.test(mutant.tests) == pytest.ExitCode.OK
            if passes_unmutated[mutant.tests]:
                outcome = copy.outcome(mutant)
            else:
                outcome = "invalid (its tests do not pass unmutated)"
            tally[outcome.partition(" (")[0]] += 1
            reason = f": {mutant.harmless}" if outcome == "harmless" else ""
            change = f"{mutant.file}: {mutant.old!r} -> {mutant.new!r}"
            print(f"{number:3} {outcome:9} {change}{reason}", flush=True)
    print(f"{len(chosen)} mutants:", ", ".join(f"{n} {name}" for name, n in tally.most_common()))
    sys.exit(1 if tally["survived"] or tally["invalid"] else 0)
