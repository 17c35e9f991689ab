import pytest

import exactrelu as er
from exactrelu.arithmetic import rational
from exactrelu.constructions.generators import normal_to_uniform
from exactrelu.constructions.generators._fold import Fold
from exactrelu.measures import quadrature


@pytest.mark.parametrize(
    ("folds", "width"), [(2, "1.75"), (3, "1.25"), (3, "1.26"), (4, "0.875"), (5, "0.625")]
)
def test_folds_have_the_reference_distance(reference, folds, width):
    expected = reference[f"fold.W1(m={folds},s={width})"]
    plan = Fold(folds, rational(width))
    distance = er.wasserstein(er.pushforward(plan.network(), er.Normal()), er.Uniform(), digits=36)
    assert plan.nodes == plan.network().nodes == int(expected["nodes"])
    assert float(distance) / float(expected["W1"]) == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("eps", ["1e-2", "1e-6"])
def test_the_bound_is_the_distance_by_quadrature(eps):
    built = normal_to_uniform(eps, "fold")
    estimate = quadrature(er.pushforward(built.network(), er.Normal()), er.Uniform(), digits=15)
    assert 1 <= built.error_bound / estimate < 1.0001
