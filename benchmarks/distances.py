"""Time laws and distances on the line against their targets, in CPU seconds.

Run ``python benchmarks/distances.py``. ``--quick`` leaves out the rows of a million pieces.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

import exactrelu as er
from exactrelu.constructions import tent
from exactrelu.constructions.generators import normalised_sum, shallow_normal
from exactrelu.measures import quadrature

Row = tuple[str, str, str, bool | None]


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def to_normal(network: er.Network) -> float:
    """The time from a network to its distance from the normal law, to 30 digits."""

    def job() -> None:
        if not er.wasserstein(er.pushforward(network, er.Uniform()), er.Normal(), 30).converged:
            raise SystemExit(f"{network}: 30 digits were not reached")

    return seconds(job)


def random_network(*widths: int) -> er.Network:
    rng = np.random.default_rng(0)
    return er.Network(
        (
            (rng.uniform(-1, 1, (after, before)) * np.sqrt(6 / before)).astype(np.float32),
            (rng.uniform(-1, 1, after) / np.sqrt(before)).astype(np.float32),
        )
        for before, after in pairwise(widths)
    )


def timed(job: str, taken: float, target: float | None = None) -> Row:
    if target is None:
        return job, f"{taken:.3f} s", "", None
    return job, f"{taken:.3f} s", f"{target:.3g} s", taken <= target


def rows(quick: bool) -> Iterator[Row]:
    to_normal(shallow_normal(8))  # Imports are not timed.
    usual = to_normal(shallow_normal(100_000))
    yield timed("shallow generator, 100,000 pieces", usual, 10)
    if not quick:
        ratio = to_normal(shallow_normal(1_000_000)) / usual
        yield "the same with 1,000,000 pieces", f"{ratio:.1f}x as long", "13x", ratio <= 13

    laws = er.pushforward(shallow_normal(1056), er.Uniform()), er.Normal()
    ratio = seconds(partial(quadrature, *laws, 30)) / seconds(partial(er.wasserstein, *laws, 30))
    yield "against mpmath, 1,056 pieces", f"{ratio:.0f}x as fast", "10x", ratio >= 10

    yield timed("sum of 50 uniforms", to_normal(normalised_sum(50)), 1)
    yield timed("sum of 200 uniforms", to_normal(normalised_sum(200)))
    yield timed("tent composed 200 times", to_normal(tent(2, 200)), 2)
    yield timed("random 2-16-16-1", to_normal(random_network(2, 16, 16, 1)))
    deep = random_network(1, *[256] * 8, 1)
    yield timed("pieces of 8 layers of 256", seconds(partial(er.pieces, deep, er.Box([(-1, 1)]))))
    for width in [100_000] if quick else [100_000, 1_000_000]:
        wide = random_network(1, width, 1)
        yield timed(f"pieces of one layer of {width:,}", seconds(partial(er.pieces, wide)))


if __name__ == "__main__":
    print(f"{'job':36}{'measured':>16}{'target':>9}")
    for job, measured, target, met in rows("--quick" in sys.argv[1:]):
        verdict = {True: "met", False: "MISSED", None: ""}[met]
        print(f"{job:36}{measured:>16}{target:>9}  {verdict}".rstrip(), flush=True)
