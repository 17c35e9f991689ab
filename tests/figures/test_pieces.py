import numpy as np
import pytest
from matplotlib.figure import Figure

import exactrelu as er
from exactrelu import figures
from exactrelu.constructions import space_filling, tent


def test_each_tent_adds_the_midpoints(part):
    ax = figures.pieces(tent(2, 3))
    assert ax.lines[0].get_xydata().tolist() == [[k / 8, k % 2] for k in range(9)]
    for layer, eighths in {1: [4], 2: [2, 6], 3: [1, 3, 5, 7]}.items():
        assert list(8 * part(ax, f"layer-{layer}").get_xdata()[::3]) == eighths


def test_a_layer_that_repeats_a_breakpoint_adds_none():
    twice = er.Network([([[1]], [0]), ([[1]], [0]), ([[1]], [-1]), ([[1]], [0])])
    ax = figures.pieces(twice, er.Box([(-2, 2)]))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["layer 1", "layer 3"]


def test_a_jump_is_a_gap():
    step = er.Network([([[1]], [0], "step")])
    drawn = figures.pieces(step, er.Box([(-1, 1)])).lines[0].get_xydata()
    np.testing.assert_equal(drawn, [(-1, 0), (0, 0), (np.nan, np.nan), (0, 1), (1, 1)])


def test_a_spike_thinner_than_any_sample_has_its_full_height():
    spike = er.Network([([[10**30]] * 3, [1, 0, -1]), ([[1, -2, 1]], [0])])
    assert max(figures.pieces(spike, er.Box([(-1, 1)])).lines[0].get_ydata()) == 1


def test_a_window_leaves_out_a_far_breakpoint_and_says_so():
    knots = [*range(15), 10**9]
    ax = figures.pieces(er.Network([([[1]] * 16, [-k for k in knots]), ([[1] * 16], [0])]))
    assert ax.get_title() == "17 pieces, 16 in view"
    assert -10 < ax.get_xlim()[0] < 0
    assert 14 < ax.get_xlim()[1] < 30


def test_an_affine_map_is_one_piece():
    line = er.Network([([[2]], [1])])
    x, y = figures.pieces(line).lines[0].get_data()
    assert list(y) == list(2 * x + 1)
    assert len(figures.layers(line)) == 1


def test_layers_fill_the_callers_axes():
    given = Figure().subplots(3)
    panels = figures.layers(tent(3, 2), ax=given)
    assert panels == list(given)
    assert panels[1].get_title() == "Layer 2 adds 6 breakpoints, which makes 9 pieces"
    assert panels[0].lines[-1].get_ydata() == pytest.approx([0, 0, 0, 1 / 3])
    with pytest.raises(er.InputError, match="list of 4 axes"):
        figures.layers(tent(3, 3), ax=given)


def test_too_many_pieces_are_refused():
    with pytest.raises(er.LimitError, match="smaller box"):
        figures.pieces(tent(2, 200))


def test_a_curve_in_the_square(part):
    zigzag = er.parallel(tent(1), tent(4), shared_input=True)
    ax = figures.curve(zigzag)
    assert part(ax, "curve").get_xydata().tolist() == [[k / 4, k % 2] for k in range(5)]
    # The bound is √(2/6)/4 = 0.14433…, rounded up.
    assert "1/16 in each of 16 boxes" in ax.get_title()
    assert ax.get_title().endswith("W ≤ 0.1444")


def test_a_diagonal_leaves_boxes_empty():
    ax = figures.curve(er.Network([([[1], [1]], [0, 0])]), 3)
    assert "none of 9 boxes" in ax.get_title()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["more than 1/9", "no mass"]


def test_a_curve_in_the_cube(part):
    ax = figures.curve(space_filling(1, 3, 10, 2).network())
    drawn = np.array(part(ax, "curve").get_data_3d()).tolist()
    assert drawn == [[0, 0.25, 0.5, 0.75, 1], [0, 0.5, 1, 0.5, 0], [0, 1, 0, 1, 0]]
    with pytest.raises(er.InputError, match="projection='3d'"):
        figures.curve(space_filling(1, 3, 10, 2).network(), ax=Figure().add_subplot())
