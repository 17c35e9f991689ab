import itertools
from fractions import Fraction as F

import pytest

import exactrelu as er


def by_definition(x, y, bounds=((-1, 3), (0, 10))):
    """The function in clipped.nnet."""
    x, y = (min(max(F(v), low), high) for v, (low, high) in zip((x, y), bounds, strict=True))
    u, v = F(x - 1, 4), F(y - 5, 10)
    raw = 2 * max(u - v + F(1, 8), 0) - 4 * max(u / 4 + 3 * v / 2 - F(1, 4), 0) + F(3, 4)
    return (raw * 2 + F(1, 2),)


POINTS = list(itertools.product([-9, -1, F(1, 3), 3, 7], [-2, 0, 4, F(19, 2), 50]))


@pytest.fixture
def text(samples):
    return (samples / "clipped.nnet").read_text()


def test_clipping_and_normalisation_are_exact(samples):
    network = er.load(samples / "clipped.nnet")
    assert network.evaluate(POINTS) == [by_definition(*point) for point in POINTS]
    assert network.domain == er.Box([(-1, 3), (0, 10)])


def test_an_infinite_end_does_not_clip(write, text):
    text = text.replace("-1.0,0.0,", "-inf,0.0").replace("3.0,10.0,", "3.0,Infinity")
    network = er.load(write("n.nnet", text))
    bounds = ((-1000, 3), (0, 1000))
    assert network.evaluate(POINTS) == [by_definition(*point, bounds) for point in POINTS]
    assert network.domain is None


@pytest.mark.parametrize("inputs", [1, 2])
def test_a_lone_zero_means_none(write, inputs):
    ones = ", ".join("1" * inputs)
    text = f"1, {inputs}, 1, 2\n{inputs}, 1, 1\nsome words\n0\n0\n0\n0\n{ones}\n0.5\n"
    assert er.load(write("n.nnet", text)) == er.Network([([[1] * inputs], ["1/2"])])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
        lambda text: ("// Größe\n" + text).encode("latin-1"),
        lambda text: text.replace(",\n", "\n"),
        lambda text: text.replace("\n", ",,\n\n"),
        lambda text: text.replace(",", " ,\t"),
        lambda text: '"// a, b",\n' + text.replace("2.5e-1", '"+.25"'),
        lambda text: text.replace("0.125,\n", "0.125,"),
    ],
)
def test_as_people_save_it(write, text, change):
    assert er.load(write("N.NNET", change(text))) == er.load(write("clean.nnet", text))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.75,\n", "", "the file ends after line 13, before the biases of layer 2"),
        ("0.75,\n", "0.75\n1\n", "line 15: data goes on past the last layer"),
        ("1.0,-1.0", "1.0", "line 9: expected 2 comma-separated values for the weights of layer 1"),
        ("1.0,-1.0", "1,0,-1,0", "line 9: expected 2 comma-separated values .* got 4"),
        ("1.0,-1.0", "1.0,nan", "line 9: 'nan' is not a finite number"),
        ("2,2,1,\n", "3,2,1,\n", "line 3: the sizes run from 3 to 1"),
        ("4.0,10.0,2.0", "0,10.0,2.0", "line 8: an input's range is 0"),
        ("4.0,10.0,2.0", "4.0,10.0", "line 8: expected 3 comma-separated values for the ranges"),
        ("3.0,10.0", "-3.0,10.0", "line 6: the maximum of input 1 is below its minimum"),
        ("3.0,10.0", "0", "a lone 0 must stand for both"),
    ],
)
def test_a_fault_is_named(write, text, old, new, message):
    with pytest.raises(er.InputError, match=rf"n\.nnet: .*{message}"):
        er.load(write("n.nnet", text.replace(old, new)))


def test_published_vector(shared):
    network = er.load(shared / "networks/acasxu_testnetwork.nnet")
    at_edge, clipped = network.evaluate([(1, 1, 1, 100, 1), (1, 1, 1, 99, 1)])
    assert at_edge == clipped
    assert round(at_edge[0], 8) == F("270.94961805")


def test_pendulum_count(shared):
    count = er.count(er.load(shared / "networks/pendulum.nnet"), er.Box.cube(2, -1, 1), workers=1)
    assert tuple(count.per_layer) == (321, 1252)


def test_hcas_count_on_the_box_of_its_header(shared):
    count = er.count(er.load(shared / "networks/hcas_pra0_tau00.nnet"), workers=1)
    assert tuple(count.per_layer) == (1, 576, 5615, 22206, 58151, 111254)
