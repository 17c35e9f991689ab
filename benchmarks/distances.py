"""Time laws and distances on the line, to 30 digits, in CPU seconds."""

import exactrelu as er
from benchmarks.harness import Row, best, once, random_network, run, timed
from benchmarks.networks import SHAPES
from exactrelu.constructions import tent
from exactrelu.constructions.generators import normalised_sum, shallow_normal
from exactrelu.measures import quadrature


def to_normal(network):
    """The time from a network to its distance from the normal law."""
    law, first = once(er.pushforward, network, er.Uniform())
    distance, second = once(er.wasserstein, law, er.Normal(), 30)
    if not distance.converged:
        raise SystemExit(f"{network}: 30 digits were not reached")
    return first + second


def rows(options):
    # Imports and loading the kernel are not timed.
    to_normal(random_network([2, 4, 1]))
    to_normal(shallow_normal(8))
    usual = to_normal(shallow_normal(100_000))
    yield timed("shallow generator, 100,000 pieces", usual, 10)
    if options.all:
        ratio = to_normal(shallow_normal(1_000_000)) / usual
        yield Row("the same with 1,000,000 pieces", f"{ratio:.1f}× as long", "13×", ratio <= 13)

    laws = er.pushforward(shallow_normal(1056), er.Uniform()), er.Normal()
    ratio = once(quadrature, *laws, 30)[1] / once(er.wasserstein, *laws, 30)[1]
    yield Row("against mpmath, 1,056 pieces", f"{ratio:.0f}× as fast", "10×", ratio >= 10)

    yield timed("sum of 50 uniforms", to_normal(normalised_sum(50)), 1)
    yield timed("sum of 200 uniforms", to_normal(normalised_sum(200)))
    yield timed("tent composed 200 times", to_normal(tent(2, 200)), 2)
    yield timed("2d-small", to_normal(random_network(SHAPES["2d-small"].widths)))
    yield timed("pieces of 1d-deep", best(er.pieces, random_network(SHAPES["1d-deep"].widths)))
    for width in [100_000, 1_000_000] if options.all else [100_000]:
        wide = random_network([1, width, 1])
        yield timed(f"pieces of one layer of {width:,}", best(er.pieces, wide, er.Space(1)))


if __name__ == "__main__":
    run(rows, __doc__, longer=True)
