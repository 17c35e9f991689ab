from fractions import Fraction

import numpy as np
import pytest

import exactrelu as er
from exactrelu.arithmetic import AffineMap
from exactrelu.errors import InputError, LimitError
from exactrelu.formats import models

onnx = pytest.importorskip("onnx")


def reread(network, tmp_path):
    data, rounding = models.onnx_bytes(network)
    onnx.checker.check_model(data, full_check=True)
    (tmp_path / "net.onnx").write_bytes(data)
    return models.read_onnx(tmp_path / "net.onnx"), data, rounding


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_floats_survive_unrounded(dtype, rng, tmp_path, agrees_with_runtime):
    shapes = [(4, 3), (5, 4), (2, 5)]
    network = er.Network(
        [(rng.normal(size=s).astype(dtype), rng.normal(size=s[0]).astype(dtype)) for s in shapes]
    )
    again, data, rounding = reread(network, tmp_path)
    assert (again, rounding) == (network, 0)
    assert (
        onnx.numpy_helper.to_array(onnx.load_from_string(data).graph.initializer[0]).dtype == dtype
    )
    agrees_with_runtime(network, data)


def test_mixed_units(rng, tmp_path, agrees_with_runtime):
    units = ["identity", "step", "relu", "identity", "relu"]
    network = er.Network([(rng.normal(size=(5, 2)), rng.normal(size=5), units), (np.eye(5), None)])
    again, data, _ = reread(network, tmp_path)
    agrees_with_runtime(network, data, points=10)
    points = rng.normal(size=(10, 2))
    assert again.evaluate(points) == network.evaluate(points)
    assert sorted(again.layers[0].units) == sorted(network.layers[0].units)


def test_rounding_is_the_largest_change(tmp_path):
    _, _, rounding = reread(er.Network([([["1/3", "0.1"]], ["1000.1"])]), tmp_path)
    assert rounding == abs(Fraction(1000.1) - Fraction("1000.1"))


def test_underflow_counts_as_rounding(tmp_path):
    assert reread(er.Network([([["1e-400"]], [0])]), tmp_path)[2] == Fraction(1, 10**400)


def test_box_notes_and_trailing_function_travel(tmp_path, agrees_with_runtime):
    box = er.Box([("-1/3", 2)])
    network = er.Network([([[1], [2]], [0, 1])], domain=box, notes=["a note"], trailing="Softmax")
    again, data, _ = reread(network, tmp_path)
    assert (again.domain, again.notes, again.trailing) == (box, ("a note",), "Softmax")
    agrees_with_runtime(network, data)


def test_what_onnx_cannot_hold_is_refused():
    with pytest.raises(InputError, match=r"layers\[0\].*too large for a float"):
        models.onnx_bytes(er.Network([([["1e400"]], [0])]))
    with pytest.raises(InputError, match="'Softmax along one axis' cannot be written"):
        models.onnx_bytes(er.Network([([[1]], [0])], trailing="Softmax along one axis"))
    with pytest.raises(LimitError, match="keeps it sparse"):
        models.onnx_bytes(er.Network([AffineMap.identity(8000)]))
