"""Time brackets for the distance to the cube, and between sets of points, in CPU seconds."""

import numpy as np

import exactrelu as er
from benchmarks.harness import Row, once, random_network, run, timed
from exactrelu.constructions import tent
from exactrelu.measures.transport import cube_distance, discrete_distance


def tents(*teeth):
    return er.parallel(*map(tent, teeth), shared_input=True)


def bracket(name, distance, *arguments, target=None, **keywords):
    found, seconds = once(distance, *arguments, **keywords)
    row = timed(f"{name}: [{', '.join(found.decimals(4))}]", seconds, target)
    return row if found.converged else Row(row.job, row.measured, "that width", met=False)


def rows(options):
    cube_distance(tents(1, 2))  # Imports and compilation are not timed.
    yield bracket("(x, t₂) to 5%", cube_distance, tents(1, 2))
    yield bracket("(x, t₈) to 5%", cube_distance, tents(1, 8), target=20)
    yield bracket("(x, t₂, t₄) to 5%", cube_distance, tents(1, 2, 4))
    points = np.random.default_rng(0).random((2, 1000, 2))
    yield bracket("1,000 points each, to 30 digits", discrete_distance, *points)
    if options.all:
        yield bracket("(x, t₂) to 0.5%", cube_distance, tents(1, 2), gap="0.005")
        yield bracket("(x, t₁₆) to 5%", cube_distance, tents(1, 16))
        yield bracket("random 1-64-64-3 to 5%", cube_distance, random_network([1, 64, 64, 3]))
        yield bracket("random 2-8-8-3 to 5%", cube_distance, random_network([2, 8, 8, 3]))


if __name__ == "__main__":
    run(rows, __doc__, longer=True)
