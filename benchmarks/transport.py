"""Time brackets for the distance to the uniform cube, and distances between sets of points."""

import time

import numpy as np

import exactrelu as er
from exactrelu.constructions import tent
from exactrelu.measures.transport import cube_distance, discrete_distance

RNG = np.random.default_rng(0)


def tents(*teeth):
    return er.parallel(*map(tent, teeth), shared_input=True)


def random_network(*widths):
    shapes = zip(widths[1:], widths, strict=False)
    return er.Network(
        [(RNG.normal(size=s) / s[1] ** 0.5, RNG.normal(size=s[0]) / 3) for s in shapes]
    )


# The name, the function with its arguments, and the target in seconds.
CASES = [
    ("(x, t2) to 5%, with imports", lambda: cube_distance(tents(1, 2)), None),
    ("(x, t2) to 0.5%", lambda: cube_distance(tents(1, 2), gap="0.005"), None),
    ("(x, t8) to 5%", lambda: cube_distance(tents(1, 8)), 20),
    ("(x, t16) to 5%", lambda: cube_distance(tents(1, 16)), None),
    ("(x, t2, t4) to 5%", lambda: cube_distance(tents(1, 2, 4)), None),
    ("random 1-64-64-3 to 5%", lambda: cube_distance(random_network(1, 64, 64, 3)), None),
    ("random 2-8-8-3 to 5%", lambda: cube_distance(random_network(2, 8, 8, 3)), None),
    ("1,000 points each, 30 digits", lambda: discrete_distance(*RNG.random((2, 1000, 2))), None),
]


def main():
    print(f"{'case':30}{'bracket':>26}{'gap':>9}{'seconds':>9}{'target':>8}")
    for name, run, target in CASES:
        start = time.perf_counter()
        bracket = run()
        seconds = time.perf_counter() - start
        ends, gap = ", ".join(bracket.decimals(6)), float(bracket.width / bracket.lower)
        met = bracket.converged and (target is None or seconds <= target)
        print(
            f"{name:30}{ends:>26}{gap:9.2%}{seconds:9.2f}{target or '':>8}", "" if met else "MISSED"
        )


if __name__ == "__main__":
    main()
