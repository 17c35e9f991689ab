from fractions import Fraction
from itertools import pairwise

import pytest

import exactrelu as er


@pytest.fixture(scope="session")
def polyline():
    """Build the network that passes through the given points, with equal time on each edge."""

    def build(*points):
        exact = [[Fraction(x) for x in point] for point in points]
        edges = len(exact) - 1
        rows = []
        for values in zip(*exact, strict=True):
            slopes = [0, *(edges * (b - a) for a, b in pairwise(values))]
            rows.append([b - a for a, b in pairwise(slopes)])
        knots = [Fraction(-i, edges) for i in range(edges)]
        return er.Network([([[1]] * edges, knots), (rows, exact[0])])

    return build
