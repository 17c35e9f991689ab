"""What each supported ONNX operator does. Each takes its node, then its input tensors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np
import onnx

from exactrelu.errors import InputError

from . import _activations as activations
from . import _linear as linear
from ._lowering import Lowering
from ._refusals import check_entries, quoted
from ._tensors import Tensor, each, exact, is_variable
from ._windows import Window, average_pool, convolve, max_pool

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)

_ATTRIBUTES = {
    *("allowzero", "alpha", "auto_pad", "axes", "axis", "beta", "broadcast", "ceil_mode"),
    *("count_include_pad", "dilations", "end", "ends", "epsilon", "group", "keepdims", "max"),
    *("kernel_shape", "min", "mode", "noop_with_empty_axes", "pads", "perm", "shape", "split"),
    *("start", "starts", "strides", "to", "training_mode", "transA", "transB", "value"),
    *("value_float", "value_floats", "value_int", "value_ints"),
    # These change nothing that is accepted here.
    *("consumed_inputs", "is_test", "momentum", "num_outputs", "ratio", "round_mode", "saturate"),
    *("seed", "spatial", "storage_order"),
}


@dataclass(frozen=True)
class Node:
    """A node's attributes and surroundings."""

    lowering: Lowering
    operator: str
    place: str
    opset: int
    outputs: int
    attributes: dict[str, Any]

    def get(self, name: str, default: Any = None) -> Any:
        """Return an attribute. Those that are floats are float32, and so are their defaults."""
        return self.attributes.get(name, np.float32(default) if type(default) is float else default)

    def integers(self, name: str, tensor: Tensor | None) -> Any:
        """Return a list that later opsets pass as an input and earlier ones as an attribute."""
        return self.get(name) if tensor is None else _integers(tensor)


def apply(node: Node, inputs: list[Tensor | None]) -> list[Tensor]:
    """Return a node's outputs."""
    if unknown := node.attributes.keys() - _ATTRIBUTES:
        raise InputError(f"its attribute {quoted(min(unknown))} is not supported")
    result = OPERATORS[node.operator](node, *inputs)
    outputs = list(map(np.asarray, result if isinstance(result, list) else [result]))
    if all(x is None or x.dtype.kind in "iu" for x in inputs):
        # Integers give integers, as a shape must be, and their quotients round towards zero.
        return [_truncated(y) if y.dtype == object else y for y in outputs]
    return outputs


def _truncated(tensor: Tensor) -> Tensor:
    return each(lambda q: int(q.floor() if q > 0 else q.ceil()), exact(tensor)).astype(np.int64)


def _integers(tensor: Tensor) -> list[int]:
    if tensor.dtype.kind not in "iu":
        raise InputError("a shape or an index must be a constant integer tensor")
    return list(tensor.ravel().tolist())


def _arithmetic(node: Node, left: Tensor, right: Tensor) -> Tensor:
    if node.get("broadcast") and (axis := node.get("axis")) is not None:
        # Before opset 7, ``axis`` said where the right operand's axes begin.
        right = right.reshape(right.shape + (1,) * (len(left.shape[axis:]) - right.ndim))
    match node.operator:
        case "Add":
            return linear.add(node.lowering, left, right)
        case "Sub":
            return linear.subtract(node.lowering, left, right)
        case "Greater":
            return activations.step(node.lowering, linear.subtract(node.lowering, left, right))
        case "Mul":
            return linear.multiply(left, right)
    if right.dtype.kind in "iu" and left.dtype == object:
        raise InputError("divides integers, which rounds and so is not piecewise affine")
    return linear.divide(left, right)


def _gemm(node: Node, a: Tensor, b: Tensor, c: Tensor | None = None) -> Tensor:
    # Early exporters relied on the operands being flattened to matrices.
    a, b = (t.reshape(len(t), -1) if t.ndim > 2 else np.atleast_2d(t) for t in (a, b))
    a, b = a.T if node.get("transA") else a, b.T if node.get("transB") else b
    result = linear.multiply(linear.matmul(node.lowering, a, b), exact(node.get("alpha", 1)))
    if c is None:
        return result
    return linear.add(node.lowering, result, linear.multiply(c, exact(node.get("beta", 1))))


def _window(node: Node, x: Tensor, size: Any) -> Window:
    rank = len(size)
    pads = node.get("pads", [0] * 2 * rank)
    window = Window(
        size,
        node.get("strides", [1] * rank),
        node.get("dilations", [1] * rank),
        list(zip(pads[:rank], pads[rank:], strict=True)),
        bool(node.get("ceil_mode")),
    )
    mode = node.get("auto_pad") or "NOTSET"
    if mode not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise InputError(f"auto_pad {quoted(mode)} is unknown")
    return window.same(x, extra_first=mode == "SAME_LOWER") if "SAME" in mode else window


def _conv(node: Node, x: Tensor, kernel: Tensor, biases: Tensor | None = None) -> Tensor:
    window = _window(node, x, kernel.shape[2:])
    return convolve(node.lowering, x, kernel, biases, window, node.get("group", 1))


def _pool(node: Node, x: Tensor) -> Tensor:
    whole = node.operator.startswith("Global")
    window = _window(node, x, x.shape[2:] if whole else node.attributes["kernel_shape"])
    if "Max" in node.operator:
        return max_pool(node.lowering, x, window)
    return average_pool(node.lowering, x, window, count_padding=node.get("count_include_pad", 0))


def _reduce(node: Node, x: Tensor, axes: Tensor | None = None) -> Tensor:
    chosen = node.integers("axes", axes)
    if not chosen and node.get("noop_with_empty_axes"):
        return x
    reduction = linear.mean if node.operator == "ReduceMean" else linear.total
    return reduction(node.lowering, x, chosen or range(x.ndim), keep=node.get("keepdims", 1))


def _batch_norm(
    node: Node, x: Tensor, scale: Tensor, shift: Tensor, mean: Tensor, variance: Tensor
) -> Tensor:
    if node.get("training_mode") or node.outputs > 1:
        raise InputError("is in training mode; export the model in evaluation mode")
    epsilon = node.get("epsilon", 1e-5)
    return linear.batch_norm(node.lowering, x, 1, (mean, variance), epsilon, scale, shift)


def _dropout(node: Node, x: Tensor, ratio: Any = None, training: Any = None) -> Tensor:
    if training is not None and training.any():
        raise InputError("is in training mode; export the model in evaluation mode")
    return x


def _prelu(node: Node, x: Tensor, slopes: Tensor) -> Tensor:
    if node.opset < 7 and slopes.ndim == 1:
        slopes = slopes.reshape(-1, *[1] * (x.ndim - 2))  # one for each channel
    return activations.leaky_relu(node.lowering, x, slopes)


def _clip(node: Node, x: Tensor, lower: Any = None, upper: Any = None) -> Tensor:
    def bound(given: Any, name: str, absent: float) -> Any:
        # The largest float32 is the specification's way to write no bound.
        value = np.asarray(node.get(name) if given is None else given)
        return None if value.dtype.kind == "f" and (value == absent).all() else value

    lower, upper = bound(lower, "min", -_LARGEST_FLOAT32), bound(upper, "max", _LARGEST_FLOAT32)
    return activations.clip(node.lowering, x, lower, upper)


def _softmax(node: Node, x: Tensor) -> Tensor:
    # Before opset 13, all axes from ``axis`` on were taken together.
    if node.opset < 13:
        group = prod(x.shape[node.get("axis", 1) :])
    else:
        group = x.shape[node.get("axis", -1)]
    return activations.softmax(x, node.operator, node.place, group)


def _constant(node: Node) -> Tensor:
    (value,) = node.attributes.values()
    return np.asarray(value)


def _cast(node: Node, x: Tensor, like: Tensor | None = None) -> Tensor:
    if like is not None:
        return x if like.dtype == object else _converted(x, like.dtype)
    return _converted(x, onnx.helper.tensor_dtype_to_np_dtype(node.attributes["to"]))


def _converted(x: Tensor, dtype: np.dtype[Any]) -> Tensor:
    is_float = "float" in dtype.name
    if is_float and dtype.itemsize < 2:
        raise InputError(f"quantises to {dtype.name}, which is not supported")
    if x.dtype == object:
        # Arithmetic is exact in every float type, so only a cast to integers would change it.
        if not is_float:
            raise InputError(f"casts a computed value to {dtype.name}, which is not supported")
        return x
    converted = x.astype(dtype)
    return converted.astype(np.float32) if is_float and dtype.itemsize < 4 else converted


def _reshape(node: Node, x: Tensor, shape: Tensor | None = None) -> Tensor:
    sizes = node.integers("shape", shape)
    if not node.get("allowzero"):
        sizes = [size or x.shape[axis] for axis, size in enumerate(sizes)]
    return x.reshape(tuple(sizes))


def _squeeze(node: Node, x: Tensor, axes: Tensor | None = None) -> Tensor:
    chosen = node.integers("axes", axes)
    return x.squeeze(tuple(chosen) if chosen else None)


def _gather(node: Node, x: Tensor, indices: Tensor) -> Tensor:
    axis = node.get("axis", 0)
    check_entries([x.size // x.shape[axis], indices.size])
    picked = x.take(_integers(indices), axis)
    return picked.reshape(x.shape[:axis] + indices.shape + x.shape[axis:][1:])


def _slice(
    node: Node,
    x: Tensor,
    starts: Tensor | None = None,
    ends: Tensor | None = None,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> Tensor:
    first, last = node.integers("starts", starts), node.integers("ends", ends)
    chosen = node.integers("axes", axes) or range(len(first))
    strides = node.integers("steps", steps) or [1] * len(first)
    cuts = [slice(None)] * x.ndim
    for axis, start, end, stride in zip(chosen, first, last, strides, strict=True):
        cuts[axis] = slice(max(start, -x.shape[axis]), end, stride)
    return x[tuple(cuts)]


def _split(node: Node, x: Tensor, sizes: Tensor | None = None) -> list[Tensor]:
    axis = node.get("axis", 0)
    lengths = node.integers("split", sizes) or [-(-x.shape[axis] // node.outputs)] * node.outputs
    return np.split(x, np.cumsum(lengths)[:-1], axis)


def _expand(node: Node, x: Tensor, shape: Tensor) -> Tensor:
    check_entries(_integers(shape))
    sizes = np.broadcast_shapes(x.shape, tuple(_integers(shape)))
    check_entries(sizes)
    return np.broadcast_to(x, sizes)


def _pad(
    node: Node, x: Tensor, pads: Tensor | None = None, value: Any = None, axes: Tensor | None = None
) -> Tensor:
    amounts, chosen = node.integers("pads", pads), node.integers("axes", axes) or range(x.ndim)
    widths = [(0, 0)] * x.ndim
    for axis, *pair in zip(chosen, amounts[: len(chosen)], amounts[len(chosen) :], strict=True):
        widths[axis] = tuple(pair)
    filling = node.get("value", 0) if value is None else value
    return linear.pad(x, widths, node.get("mode", "constant"), filling)


def _sum(node: Node, *tensors: Tensor) -> Tensor:
    return reduce(partial(linear.add, node.lowering), tensors)


def _sqrt(node: Node, x: Tensor) -> Tensor:
    if is_variable(x):
        raise InputError("takes the root of a computed value, which is not piecewise affine")
    return linear.square_root(node.lowering, x)


OPERATORS: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    # Affine maps
    **dict.fromkeys(("Add", "Sub", "Mul", "Div"), _arithmetic),
    **dict.fromkeys(("ReduceMean", "ReduceSum"), _reduce),
    **dict.fromkeys(("AveragePool", "GlobalAveragePool", "MaxPool", "GlobalMaxPool"), _pool),
    "BatchNormalization": _batch_norm,
    "Conv": _conv,
    "Gemm": _gemm,
    "MatMul": lambda node, a, b: linear.matmul(node.lowering, a, b),
    "Mean": lambda node, *xs: linear.divide(_sum(node, *xs), exact(len(xs))),
    "Neg": lambda _, x: linear.multiply(x, exact(-1)),
    "Sum": _sum,
    # Activations
    **dict.fromkeys(("Softmax", "LogSoftmax"), _softmax),
    "Abs": lambda node, x: activations.leaky_relu(node.lowering, x, -1),
    "Clip": _clip,
    "Greater": _arithmetic,
    "HardSigmoid": lambda node, x: activations.hard_sigmoid(
        node.lowering, x, node.get("alpha", 0.2), node.get("beta", 0.5)
    ),
    "LeakyRelu": lambda node, x: activations.leaky_relu(node.lowering, x, node.get("alpha", 0.01)),
    "Max": lambda node, *xs: activations.maximum(node.lowering, xs),
    "Min": lambda node, *xs: activations.minimum(node.lowering, xs),
    "PRelu": _prelu,
    "Relu": lambda node, x: activations.relu(node.lowering, x),
    "Sigmoid": lambda node, x: activations.smooth(x, "Sigmoid", node.place),
    "Tanh": lambda node, x: activations.smooth(x, "Tanh", node.place),
    # Rearrangements
    **dict.fromkeys(("Cast", "CastLike"), _cast),
    "Concat": lambda node, *xs: linear.concatenate(xs, node.get("axis", 1)),
    "Dropout": _dropout,
    "Expand": _expand,
    "Flatten": lambda node, x: x.reshape(prod(x.shape[: node.get("axis", 1)]), -1),
    "Gather": _gather,
    "Identity": lambda _, x: x,
    "Pad": _pad,
    "Reshape": _reshape,
    "Slice": _slice,
    "Split": _split,
    "Squeeze": _squeeze,
    "Transpose": lambda node, x: x.transpose(node.get("perm")),
    "Unsqueeze": lambda node, x, axes=None: np.expand_dims(x, node.integers("axes", axes)),
    # Constants
    "Constant": _constant,
    "ConstantOfShape": lambda node, shape: _expand(node, node.get("value", 0.0).reshape(()), shape),
    "Reciprocal": lambda _, x: linear.divide(exact(1), x),
    "Shape": lambda node, x: np.array(x.shape[node.get("start") : node.get("end")], np.int64),
    "Sqrt": _sqrt,
}
