"""Seeded networks for the benchmarks, each studied on the cube [-1, 1]^n."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    widths: list[int]
    kind: str = "uniform"
    regions: int | None = None
    """The count at seed 0, where an independent program or two have established it."""


SHAPES = {
    "1d-deep": Shape([1, *[256] * 8, 1], regions=1704),
    "2d-mid": Shape([2, *[64] * 4, 1], regions=19841),
    "3d-small": Shape([3, 16, 16, 1], regions=2531),
    "3d-mid": Shape([3, *[32] * 3, 1], regions=73362),
    "4d-mid": Shape([4, *[24] * 3, 1], regions=577604),
    "5d-mid": Shape([5, *[16] * 3, 1], regions=489312),
    "8d-small": Shape([8, 8, 8, 1], regions=5608),
    "2d-small": Shape([2, 16, 16, 1], regions=317),
    "2d-large": Shape([2, *[256] * 5, 1], regions=494157),
    "3d-large": Shape([3, *[64] * 4, 1], regions=1372610),
    "2d-zero-bias": Shape([2, *[32] * 3, 1], "zero-bias", 188),
    "3d-zero-bias": Shape([3, 24, 24, 1], "zero-bias", 1932),
    "2d-integer": Shape([2, *[16] * 3, 1], "integer", 805),
    "3d-integer": Shape([3, 12, 12, 1], "integer", 1455),
    "2d-wide": Shape([2, 700, 1]),
    "2d-deep-narrow": Shape([2, *[12] * 30, 1]),
    "2d-pruned": Shape([2, *[64] * 4, 1], "pruned"),
    "2d-ternary": Shape([2, *[48] * 4, 1], "ternary"),
    "2d-gaussian": Shape([2, *[100] * 3, 1], "gaussian"),
    "2d-twins": Shape([2, *[32] * 3, 1], "twins"),
    "3d-pruned": Shape([3, *[32] * 3, 1], "pruned"),
    "6d": Shape([6, 12, 12, 1]),
    "10d": Shape([10, 6, 6, 1]),
}

_POSITION = "-0.30353115613746867:-0.29855281193475053,-0.009549296585513092:0.009549296585513092"
_TURN = "-0.49999989597792077:0.49999989597792077"
ACAS_BOXES = {
    "ACAS Xu P4": (
        f"{_POSITION},0:0,0.3181818181818182:0.5,0.08333333333333333:0.16666666666666666",
        19143,
    ),
    "ACAS Xu P3": (f"{_POSITION},0.4933803235848431:0.49999989597792077,0.3:0.5,0.3:0.5", 71930),
    "ACAS Xu P1": (f"0.6:0.6798577687061284,{_TURN},{_TURN},0.45:0.5,-0.5:-0.45", 39835),
}
"""The input boxes of three properties of ACAS Xu's network 1_1, and its regions on each."""


def random_layers(widths, kind="uniform", seed=0):
    """A list of float32 (weights[output][input], biases)."""
    rng = np.random.default_rng(seed)
    layers = []
    for inputs, units in pairwise(widths):
        size = units, inputs
        if kind in ("integer", "ternary"):
            reach = 2 if kind == "integer" else 1
            weights, biases = rng.integers(-reach, reach + 1, size), rng.integers(-1, 2, units)
        elif kind == "gaussian":
            weights, biases = rng.normal(0, np.sqrt(2 / inputs), size), rng.normal(0, 0.3, units)
        else:
            weights = rng.uniform(-1, 1, size) * np.sqrt(6 / inputs)
            biases = rng.uniform(-1, 1, units) / np.sqrt(inputs) * (kind != "zero-bias")
        if kind == "pruned" and layers:
            weights *= 3 * (rng.random(size) < 0.1)
        if kind == "twins" and units > 1:  # Each unit with its negation, as in |z|.
            weights[1::2], biases[1::2] = -weights[::2], -biases[::2]
        layers.append((weights.astype(np.float32), biases.astype(np.float32)))
    return layers


def layers(name, seed=0):
    return random_layers(SHAPES[name].widths, SHAPES[name].kind, seed)
