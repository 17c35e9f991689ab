"""The network under construction, to which every reader adds units.

A unit joins the layer after the one that its pre-activation reads. Where forms of different
layers meet, as in a residual sum, identity units carry the earlier one forward.
"""

from collections.abc import Iterable, Sequence
from math import prod
from operator import mul

import numpy as np
from flint import fmpq

from exactrelu import limits
from exactrelu.arithmetic import AffineMap, rational
from exactrelu.errors import InputError
from exactrelu.network import Activation, Layer, Network

from ._refusals import check_entries
from ._tensors import ONE, ZERO, FloatRow, Form, Smooth, Tensor, each, entries, is_variable

_FOLDED_PRODUCTS = 1_000_000
"""Past this many products, two affine maps in a row stay two layers instead of being merged."""


class Lowering:
    """Collects inputs, units and notes, and finally makes a `Network` of them."""

    def __init__(self) -> None:
        self._inputs = self._nodes = self._weights = 0
        self._layers: list[tuple[list[Form], bytearray]] = []
        self._notes: dict[str, None] = {}

    def note(self, text: str) -> None:
        """Tell the reader of results something, once."""
        self._notes[text] = None

    def reserve(self, *, nodes: int = 0, weights: int = 0) -> None:
        """Refuse now if this many more nodes or weights would pass a limit."""
        check_entries([self._nodes + nodes], limits.NODES)
        check_entries([self._weights + weights], limits.WEIGHTS)

    def input(self, shape: Sequence[int]) -> Tensor:
        """Add a tensor of inputs, in row-major order."""
        if min(shape, default=1) < 1:
            raise InputError(f"the input shape {list(shape)} has a size below 1")
        self.reserve(nodes=prod(shape))
        if self._inputs:
            self.note("the model's inputs are flattened and joined in their stored order")
        positions = self._inputs + np.arange(prod(shape)).reshape(shape)
        self._inputs += positions.size
        self._nodes += positions.size
        return each(lambda position: Form(0, {position: ONE}), positions)

    def unit(self, form: Form, activation: Activation = Activation.RELU) -> Form:
        """Add a unit with this pre-activation, and return its output."""
        self._nodes += 1
        self._weights += form.size
        if self._nodes > limits.NODES or self._weights > limits.WEIGHTS:
            self.reserve()
        while len(self._layers) <= form.layer:
            self._layers.append(([], bytearray()))
        rows, units = self._layers[form.layer]
        rows.append(form)
        units.append(activation)
        return Form(form.layer + 1, {len(rows) - 1: ONE})

    def carry(self, form: Form, layer: int) -> Form:
        """Return the same value as a function of a later layer."""
        if form.layer < layer and not form.size:
            return Form(layer, {}, form.offset)
        while form.layer < layer:
            form.carried = form.carried or self.unit(form, Activation.IDENTITY)
            form = form.carried
        return form

    def add(self, left: Form, right: Form) -> Form:
        """Return the sum of two forms."""
        layer = max(left.layer, right.layer)
        left, right = self.carry(left, layer), self.carry(right, layer)
        terms = dict(left.terms)
        for node, weight in right.terms.items():
            terms[node] = terms[node] + weight if node in terms else weight
        return Form(layer, terms, left.offset + right.offset)

    def operand(self, tensor: Tensor, products: int) -> Tensor:
        """Prepare forms for a linear map that multiplies them ``products`` times in all."""
        self.reserve(weights=products)
        terms = sum(form.size for form in tensor.flat)
        if terms <= 2 * tensor.size or products * terms <= _FOLDED_PRODUCTS * tensor.size:
            return tensor
        layer = max(form.layer for form in tensor.flat) + 1
        return each(lambda form: self.carry(form, layer), tensor)

    def combine(self, forms: Sequence[Form], rows: Iterable[Sequence[fmpq]]) -> list[Form]:
        """Return the weighted sum of the forms for each row of weights."""
        layer = max(form.layer for form in forms)
        nodes: list[int] = []
        scales: list[fmpq] = []
        columns: list[int] = []
        for column, form in enumerate(forms):
            terms = self.carry(form, layer).terms
            nodes += terms
            scales += terms.values()
            columns += [column] * len(terms)
        aligned = (self.carry(form, layer).offset for form in forms)
        offsets = [(column, offset) for column, offset in enumerate(aligned) if offset]
        distinct, unscaled = len(set(nodes)) == len(nodes), scales.count(ONE) == len(scales)
        sums = []
        for row in rows:
            picked = map(row.__getitem__, columns)
            pairs = zip(nodes, picked if unscaled else map(mul, picked, scales), strict=True)
            offset = sum((row[column] * offset for column, offset in offsets), ZERO)
            sums.append(Form(layer, dict(pairs) if distinct else _summed(pairs), offset))
        return sums

    def network(self, outputs: Sequence[Tensor]) -> Network:
        """Finish with these tensors as the outputs, in row-major order."""
        if not any(map(is_variable, outputs)):
            raise InputError("no output depends on an input")
        if len(outputs) > 1:
            self.note("the model's outputs are flattened and joined in their stored order")
        values = [value for tensor in outputs for value in entries(tensor).flat]
        trailing = _trailing(values)
        last = len(self._layers)
        rows = [self.carry(v.form if isinstance(v, Smooth) else v, last) for v in values]
        self.reserve(nodes=len(rows), weights=sum(row.size for row in rows))
        layers: list[Layer] = []
        for forms, units in [*self._layers, (rows, bytearray([Activation.IDENTITY]) * len(rows))]:
            inputs = layers[-1].width if layers else self._inputs
            layers.append(Layer(_affine(forms, inputs), bytes(units)))
        return Network(layers, notes=self._notes, trailing=trailing)


def _summed(pairs: Iterable[tuple[int, fmpq]]) -> dict[int, fmpq]:
    terms: dict[int, fmpq] = {}
    for node, weight in pairs:
        terms[node] = terms.get(node, ZERO) + weight
    return terms


def _trailing(outputs: Sequence[Form | Smooth]) -> str | None:
    smooth = [output for output in outputs if isinstance(output, Smooth)]
    if not smooth:
        return None
    if len(smooth) < len(outputs) or len({output.function for output in smooth}) > 1:
        raise InputError(
            f"{smooth[0].place}: applies to only some outputs; export the model without it"
        )
    # Separate Softmaxes do not keep the order of all the scores, as a single one does.
    apart = len({output.group for output in smooth}) > 1
    return smooth[0].function + " in separate groups" * apart


def _affine(forms: Sequence[Form], inputs: int) -> AffineMap:
    """Gather one layer's pre-activations, as floats if they still are the stored ones."""
    offsets = [form.offset for form in forms]
    rows = [form.weights for form in forms if isinstance(form.weights, FloatRow)]
    dense = len(rows) == len(forms) and all(
        row.nodes is rows[0].nodes and 2 * len(row.nodes) >= inputs for row in rows
    )
    if dense and (biases := _floats(offsets)) is not None:
        stored = np.array([row.weights for row in rows])
        weights = np.zeros((len(rows), inputs), stored.dtype)
        weights[:, rows[0].nodes] = stored
        return AffineMap(weights, biases)
    return AffineMap.sparse((form.terms for form in forms), offsets, inputs)


def _floats(values: Sequence[fmpq]) -> Tensor | None:
    """Return the values in the narrower float type that holds them exactly, if either does."""
    if any(abs(value) > 2**127 for value in values):
        return None
    wide = np.array([int(value.p) / int(value.q) for value in values])
    if list(map(rational, wide.tolist())) != list(values):
        return None
    narrow = wide.astype(np.float32)
    return narrow if (narrow == wide).all() else wide
