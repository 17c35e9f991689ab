"""Affine operations on tensors."""

import operator
from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

import numpy as np
from flint import fmpq

from exactrelu import limits
from exactrelu.errors import InputError

from ._lowering import Lowering
from ._refusals import check_entries
from ._tensors import ONE, FloatRow, Form, Tensor, each, entries, exact, forms, is_variable

ROOT_BITS = 128
"""Significant bits kept of an irrational square root."""


def add(lowering: Lowering, left: Tensor, right: Tensor) -> Tensor:
    """Add with broadcasting."""
    check_broadcast(left, right)
    if is_variable(left) and is_variable(right):
        return each(lowering.add, forms(left), forms(right))
    return _with_constant(left, right, Form.shifted, operator.add)


def subtract(lowering: Lowering, left: Tensor, right: Tensor) -> Tensor:
    """Subtract with broadcasting."""
    return add(lowering, left, multiply(right, exact(-1)))


def multiply(left: Tensor, right: Tensor) -> Tensor:
    """Multiply with broadcasting; one factor must be constant."""
    check_broadcast(left, right)
    _refuse_product(left, right)
    return _with_constant(left, right, Form.scaled, operator.mul)


def divide(left: Tensor, right: Tensor) -> Tensor:
    """Divide by a constant, with broadcasting."""
    check_broadcast(left, right)
    divisors = exact(right)
    if not all(divisors.flat):
        raise InputError("divides by zero")
    return multiply(left, each(ONE.__truediv__, divisors))


def matmul(lowering: Lowering, left: Tensor, right: Tensor) -> Tensor:
    """Multiply as ``numpy.matmul`` does; one factor is a constant matrix or vector."""
    _refuse_product(left, right)
    if left.shape[-1] != right.shape[-min(right.ndim, 2)]:
        raise InputError(f"cannot multiply shapes {list(left.shape)} and {list(right.shape)}")
    if not is_variable(right):
        if right.ndim == 1:
            return dense(lowering, left, right[None])[..., 0]
        product = dense(lowering, left, _matrix(right).T)
    elif right.ndim == 1:
        product = dense(lowering, right, _matrix(np.atleast_2d(left)))
        return product.reshape(left.shape[:-1])
    else:
        product = matmul(lowering, right.swapaxes(-1, -2), left if left.ndim == 1 else _flip(left))
        return product if left.ndim == 1 else product.swapaxes(-1, -2)
    if left.ndim == 1:
        return product.reshape(*right.shape[:-2], -1)
    return product.reshape((1,) * (right.ndim - left.ndim) + product.shape)


def dense(lowering: Lowering, x: Tensor, weights: Tensor, biases: Tensor | None = None) -> Tensor:
    """Apply ``weights[output][input]`` and the biases along the last axis."""
    if weights.ndim != 2 or x.shape[-1] != weights.shape[1]:
        raise InputError(
            f"weights of shape {list(weights.shape)} (outputs first) "
            f"do not fit a tensor of shape {list(x.shape)}"
        )
    if is_variable(weights):
        raise InputError("its weights depend on the input, which is not piecewise affine")
    shape = (*x.shape[:-1], len(weights))
    check_entries(shape)
    operand = lowering.operand(forms(x), x.size * len(weights))
    vectors = operand.reshape(-1, x.shape[-1]).tolist()
    if len(vectors) == 1 and (kept := _float_rows(vectors[0], weights)):
        sums = [kept]
    else:
        rows = exact(weights).tolist()
        sums = [lowering.combine(vector, rows) for vector in vectors]
    result = np.array(sums, object).reshape(shape)
    if not is_variable(x):
        result = each(operator.attrgetter("offset"), result)
    return result if biases is None else add(lowering, result, biases)


def total(lowering: Lowering, x: Tensor, axes: Sequence[int], *, keep: bool) -> Tensor:
    """Sum along axes, which stay with size 1 if ``keep``."""
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    count = prod(x.shape[axis] for axis in axes)
    vectors = moved.reshape(*moved.shape[: x.ndim - len(axes)], count)
    sums = dense(lowering, vectors, np.ones((1, count), np.int8))[..., 0]
    return np.expand_dims(sums, tuple(axes)) if keep else sums


def mean(lowering: Lowering, x: Tensor, axes: Sequence[int], *, keep: bool) -> Tensor:
    """Average along axes, which stay with size 1 if ``keep``."""
    sums = total(lowering, x, axes, keep=keep)
    return divide(sums, exact(x.size // sums.size))


def concatenate(tensors: Sequence[Tensor], axis: int) -> Tensor:
    """Join tensors along an axis."""
    check_entries([sum(tensor.size for tensor in tensors)], limits.WEIGHTS)
    if any(map(is_variable, tensors)):
        check_entries([sum(tensor.size for tensor in tensors)])
        tensors = [entries(tensor) for tensor in tensors]
    return np.concatenate(tensors, axis)


def pad(x: Tensor, widths: Sequence[Sequence[int]], mode: Any, value: Any = 0) -> Tensor:
    """Pad each axis by ``(before, after)`` in one of NumPy's modes. Negative widths crop."""
    if mode not in ("constant", "edge", "reflect", "wrap"):
        raise InputError("the padding mode is not supported")
    grown = [(max(before, 0), max(after, 0)) for before, after in widths]
    check_entries(size + sum(pair) for size, pair in zip(x.shape, grown, strict=True))
    crop = (slice(max(-before, 0), min(after, 0) or None) for before, after in widths)
    # Position 0 stands for the padding value.
    positions = np.arange(1, x.size + 1).reshape(x.shape)[tuple(crop)]
    values = concatenate([exact(value).reshape(1), x.ravel()], 0)
    return np.asarray(values[np.pad(positions, grown, mode)])


def batch_norm(
    lowering: Lowering,
    x: Tensor,
    axis: int,
    statistics: tuple[Tensor, Tensor],
    epsilon: Any,
    scale: Tensor | None,
    shift: Tensor | None,
) -> Tensor:
    """Return scale · (x − mean) / √(variance + epsilon) + shift, with parameters from ``axis``."""
    centre, variance = statistics
    if centre.shape != x.shape[axis:][: centre.ndim]:
        raise InputError(
            f"statistics of shape {list(centre.shape)} do not fit a tensor of shape {list(x.shape)}"
        )
    spread = square_root(lowering, add(lowering, variance, exact(epsilon)))
    factor = divide(exact(1) if scale is None else scale, spread)
    offset = subtract(lowering, exact(0) if shift is None else shift, multiply(factor, centre))
    shape = centre.shape + (1,) * (len(x.shape[axis:]) - centre.ndim)
    return add(lowering, multiply(x, factor.reshape(shape)), offset.reshape(shape))


def square_root(lowering: Lowering, constant: Tensor) -> Tensor:
    """Take roots: exactly where they are rational, and otherwise to `ROOT_BITS` bits."""
    return each(partial(_root, lowering), exact(constant))


def check_broadcast(*tensors: Tensor) -> None:
    """Refuse tensors that do not broadcast together, or to too large a one."""
    try:
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
    except ValueError:
        shapes = " and ".join(str(list(tensor.shape)) for tensor in tensors)
        raise InputError(f"shapes {shapes} do not broadcast") from None
    check_entries(shape)


def _root(lowering: Lowering, value: fmpq) -> fmpq:
    if value < 0:
        raise InputError("takes the square root of a negative number")
    root = fmpq(value.p.isqrt(), value.q.isqrt())
    if root * root == value:
        return root
    lowering.note(
        f"the square roots in normalisation layers are rounded to {ROOT_BITS} bits; "
        "results are those of the rounded network"
    )
    # Rounding 1/√value, which multiplies the weights, keeps their denominators powers of two.
    shift = ROOT_BITS + 1 + (value.p.bit_length() - value.q.bit_length()) // 2
    scale = fmpq(2) ** shift
    return scale / (scale * scale / value).floor().isqrt()


def _with_constant(left: Tensor, right: Tensor, on_form: Any, on_number: Any) -> Tensor:
    if is_variable(right):
        left, right = right, left
    if is_variable(left):
        return each(on_form, forms(left), exact(right))
    return each(on_number, exact(left), exact(right))


def _refuse_product(left: Tensor, right: Tensor) -> None:
    if is_variable(left) and is_variable(right):
        forms(left), forms(right)  # a smooth factor is the better explanation
        raise InputError(
            "multiplies two values that depend on the input, which is not piecewise affine"
        )


def _matrix(weights: Tensor) -> Tensor:
    if prod(weights.shape[:-2]) != 1:
        raise InputError("a stack of weight matrices is not supported")
    return weights.reshape(weights.shape[-2:])


def _flip(matrices: Tensor) -> Tensor:
    return matrices.swapaxes(-1, -2)


def _float_rows(vector: Sequence[Form], weights: Tensor) -> list[Form]:
    """Keep float weights as they are if they multiply distinct nodes of one layer."""
    layer = vector[0].layer
    if weights.dtype.kind != "f" or weights.itemsize > 8 or not np.isfinite(weights).all():
        return []
    if any(form.layer != layer or form.size != 1 or form.offset for form in vector):
        return []
    terms = [term for form in vector for term in form.terms.items()]
    nodes = [node for node, weight in terms if weight == ONE]
    if len(set(nodes)) < len(vector):
        return []
    return [Form(layer, FloatRow(nodes, row)) for row in weights]
