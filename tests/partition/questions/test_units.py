import pytest

import exactrelu as er


@pytest.mark.parametrize("seed", range(12))
def test_against_ppl(seed, random_network, ppl_pieces):
    network = random_network(seed, 2, 3, 3, 3, 1)
    states = list(map(set, zip(*(piece.pattern for piece in ppl_pieces(network)), strict=True)))
    found = er.stable_units(network, er.Box.cube(2, -1, 1))
    for group, seen in ((found.on, {1}), (found.off, {0}), (found.switching, {0, 1})):
        flat = [3 * layer + unit for layer, units in enumerate(group) for unit in units]
        assert flat == [unit for unit, state in enumerate(states) if state == seen]


def test_a_unit_that_intervals_cannot_settle():
    # relu(x) + relu(-x) is at most 1, though each term reaches 1.
    network = er.Network([([[1], [-1]], [0, 0]), ([[1, 1]], [-1]), ([[1]], [0])])
    assert er.stable_units(network, er.Box([(-1, 1)])).off == ((), (0,))
    assert er.stable_units(network, er.Box([(-1, "1." + "0" * 99 + "1")])).off == ((), ())


def test_identity_units_are_in_no_group():
    network = er.Network([([[1], [1]], [0, 5], ["identity", "relu"]), ([[1, 1]], [0], "identity")])
    found = er.stable_units(network, er.Box([(-1, 1)]))
    assert (found.on, found.off, found.switching) == (((1,),), ((),), ((),))


def test_a_step_that_is_off_at_one_end_switches():
    network = er.Network([([[1], [1]], [0, 0], ["relu", "step"]), ([[0, -1]], [1], "relu")])
    found = er.stable_units(network, er.Box([(0, 1)]))
    assert (found.on, found.switching) == (((0,), ()), ((1,), (0,)))


def test_no_hidden_layer():
    assert er.stable_units(er.Network([([[1]], [0])])).on == ()
