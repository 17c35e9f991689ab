"""The gadget language, against each small network's exact pieces and regions."""

import random
from fractions import Fraction as F

import pytest

import exactrelu as er
from exactrelu.constructions.circuits import CertificateError, Circuit


def square_error(network):
    """The true largest |f − x²|: on a piece it peaks at an end or where 2x is the slope."""
    return max(
        abs(p.slopes[0] * x + p.intercepts[0] - x * x)
        for p in er.pieces(network)
        for x in (p.left, p.right, min(max(p.slopes[0] / 2, p.left), p.right))
    )


@pytest.mark.parametrize("depth", [1, 2, 6])
@pytest.mark.parametrize("ends", [(0, 1), (-1, 1), (F(-7, 3), F(1, 5)), (2, 5)])
def test_a_square_attains_its_bound(ends, depth):
    circuit = Circuit(ends)
    wire = circuit.square(circuit.inputs[0], depth=depth)
    built = circuit.compile(wire)
    network = built.network()

    assert (
        square_error(network) == built.error_bound == F(ends[1] - ends[0]) ** 2 / 4 ** (depth + 1)
    )
    assert network.nodes == built.nodes == 3 * depth + 2
    assert all(wire.range[0] <= network(p.left)[0] <= wire.range[1] for p in er.pieces(network))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_product_attains_its_bound_and_keeps_its_range(depth):
    circuit = Circuit((-3, 3), (F(-1, 2), F(1, 2)))
    wire = circuit.product(*circuit.inputs, depth=depth)
    built = circuit.compile(wire)
    network, errors = built.network(), []
    # xy less an affine map is a saddle, so it peaks on a region's boundary. Along a segment
    # between two vertices it is a parabola, known from three values.
    for region in er.regions(network):
        assert all(abs(region.affine(v)[0]) <= F(3, 2) for v in region.vertices)
        for a in region.vertices:
            for b in region.vertices:

                def gap(s, a=a, b=b, region=region):
                    x, y = (p + s * (q - p) for p, q in zip(a, b, strict=True))
                    return region.affine([x, y])[0] - x * y

                bend = gap(1) + gap(-1) - 2 * gap(0)
                peak = (gap(-1) - gap(1)) / (2 * bend) if bend else 0
                errors += [abs(gap(0)), abs(gap(min(max(peak, 0), 1)))]

    assert max(errors) == built.error_bound == F(3, 2) / 4**depth
    assert wire.range == (F(-3, 2), F(3, 2))
    assert network.nodes == 5 * depth - 1 + 3


def test_exact_gadgets_and_affine_maps():
    circuit = Circuit((-2, 2))
    [x] = circuit.inputs
    inside = circuit.clamp(x, 0, 1)
    outputs = inside, circuit.tent(inside), circuit.ramp(x, "1/4"), circuit.step(x), 1 - x / 2, 7
    built = circuit.compile(*outputs)

    assert built.error_bound == 0
    assert built.network()(F(1, 8)) == (F(1, 8), F(1, 4), F(1, 2), 1, F(15, 16), 7)
    assert built.network()(-2) == (0, 0, 0, 0, 2, 7)
    assert built.network()(0)[3] == 0


@pytest.mark.parametrize("seed", range(40))
def test_random_circuits_keep_every_wire_within_its_range_and_error(seed):
    rng = random.Random(seed)
    circuit = Circuit((-1, 2), (F(1, 3), 1))
    points = [(F(rng.randint(-64, 128), 64), F(rng.randint(33, 99), 99)) for _ in range(6)]
    points += [(-1, 1), (2, F(1, 3))]
    wires = list(zip(circuit.inputs, zip(*points, strict=True), strict=True))
    for _ in range(6):
        (a, xs), (b, ys), depth = rng.choice(wires), rng.choice(wires), rng.randint(1, 6)
        method = rng.choice(["paper", "clenshaw"])
        match rng.randrange(6):
            case 0:
                wire, ideal = a / 3 - b + 1, lambda x, y: F(x) / 3 - y + 1
            case 1:
                wire, ideal = circuit.product(a, b, depth=depth), lambda x, y: x * y
            case 2:
                wire, ideal = circuit.square(a, depth=depth), lambda x, y: x * x
            case 3:
                wire, ideal = circuit.clamp(a, 0, 1), lambda x, y: min(max(x, 0), 1)
            case 4:
                wire, ideal = circuit.ramp(a, 2), lambda x, y: min(max(F(x) / 2, 0), 1)
            case _:
                wire = circuit.polynomial(a, [1, -1, 0, "1/2"], error="1/100", method=method)
                ideal = lambda x, y: 1 - x + F(x) ** 3 / 2  # noqa: E731
        wires.append((wire, list(map(ideal, xs, ys))))
    built = circuit.compile(*(wire for wire, _ in wires))
    network = built.network()

    assert (network.nodes, network.depth) == (built.nodes, built.layers)
    assert all(set(layer.units) == {er.Activation.RELU} for layer in network.hidden)
    for i, point in enumerate(points):
        for (wire, ideals), actual in zip(wires, network(point), strict=True):
            assert abs(actual - ideals[i]) <= wire.error
            assert (
                wire.range[0] <= min(actual, ideals[i]) <= max(actual, ideals[i]) <= wire.range[1]
            )
    for point in [*points, (-9, -9), (9, -5)]:
        assert built(point) == network(point)


def test_a_product_of_outputs_certified_elsewhere():
    circuit = Circuit((0, 1))
    pair = er.Network([([[1]], [0]), ([[2], [-1]], ["1/100", 1])])
    a, b = circuit.apply(pair, circuit.inputs, ranges=[(0, 3), (0, 1)], errors=["1/100", 0])
    built = circuit.compile(circuit.product(a, b, error="1e-3"))

    assert F(1, 100) < built.error_bound <= F(11, 1000)
    for x in (F(k, 20) for k in range(21)):
        assert abs(built.network()(x)[0] - 2 * x * (1 - x)) <= built.error_bound


def test_bisection_matches_the_worked_example():
    circuit = Circuit((0, F(1, 4)))
    raised = er.Network([([["1/4"]], ["1/20"])])
    settings = {"error": "1/20", "slope": "1/5", "rounds": 5, "ramp_width": "1/1000"}
    built = circuit.compile(circuit.bisection(raised, *circuit.inputs, interval=(0, 1), **settings))

    assert built.network()("1/8") == (F(19, 64),)
    assert built.error_bound == F("0.270625")


def test_an_unbounded_wire_is_not_carried():
    circuit = Circuit(None)
    [x] = circuit.inputs
    with pytest.raises(CertificateError, match="unbounded wire cannot be carried"):
        circuit.compile(circuit.clamp(x, 0, 1) + x)


STEP = er.Network([([[1]], [0], "step")])
BOXED = er.Network([([[1]], [0])], domain=er.Box([(0, 1)]))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda c, x, _: c.tent(x), r"tent: an input ranges over \[-1, 1\], but must stay in"),
        (lambda c, _, y: c.square(y, depth=2), "square: the wire is unbounded"),
        (lambda c, x, _: c.step(c.square(x, depth=2)), "step: needs an exact input"),
        (lambda c, x, _: c.square(x), "exactly one of depth and error"),
        (lambda c, x, _: c.square(x, depth=0), "depth: must be a whole number"),
        (lambda c, x, _: c.square(x, depth=10**9), "depth: may be at most 10,000"),
        (lambda c, x, _: c.product(x, x, error="1e-9999"), "would need 16,608 levels"),
        (lambda c, x, _: c.ramp(x, 0), "width: must be positive"),
        (lambda c, x, _: c.clamp(x, 1, 0), "clamp: the low end 1 is not below 0"),
        (lambda c, x, _: x * x, "circuit.product"),
        (lambda c, x, _: x / 0, "divided by zero"),
        (lambda c, x, _: x + Circuit((0, 1)).inputs[0], "another circuit"),
        (lambda c, x, _: c.apply(STEP, [x], ranges=[None], errors=[0]), "ReLU units only"),
        (lambda c, x, _: c.apply(BOXED, [x], ranges=[None], errors=[0]), "outside its box"),
        (lambda c, x, _: c.apply(BOXED, [x, x], ranges=[None], errors=[0]), "2 operands"),
        (lambda c, x, _: c.compile(), "at least one output"),
    ],
)
def test_misuse_is_refused_with_its_cause(use, message):
    circuit = Circuit((-1, 1), None)
    with pytest.raises(er.InputError, match=message):
        use(circuit, *circuit.inputs)
