import json

import pytest

import exactrelu as er


@pytest.fixture(scope="session")
def reference(shared):
    entries = json.loads((shared / "reference-values.json").read_text(encoding="utf-8"))
    return {name: entry["value"] for name, entry in entries.items()}


@pytest.fixture
def nudged():
    """Add a number to one weight of a network; the column None stands for the bias."""

    def change(network, layer, row, column, amount):
        old = network.layers[layer].affine
        rows, offsets = [dict(r) for r in old.rows], list(old.offsets)
        if column is None:
            offsets[row] += amount
        else:
            rows[row][column] = rows[row].get(column, 0) + amount
        layers = list(network.layers)
        layers[layer] = er.Layer(
            er.AffineMap.sparse(rows, offsets, old.inputs), layers[layer].units
        )
        return er.Network(layers)

    return change


@pytest.fixture
def doubled():
    return lambda network: er.compose(network, er.Network([([[2]], [0])]))
