"""What each supported Keras layer does. Each takes its call, then its input tensors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from exactrelu.errors import InputError

from . import _activations as activations
from . import _linear as linear
from ._lowering import Lowering
from ._refusals import quoted
from ._tensors import Tensor, exact
from ._windows import Window, average_pool, convolve, max_pool

_SMALLEST_DEVIATION = "1e-7"


@dataclass(frozen=True)
class Call:
    """A layer's configuration and surroundings, and the weights that it has yet to use."""

    lowering: Lowering
    kind: str
    place: str
    config: dict[str, Any]
    weights: list[Tensor]

    def weight(self, switch: str | None = None) -> Any:
        """Take the next weight, or None if the setting ``switch`` is off."""
        if switch is not None and not self.config.get(switch, True):
            return None
        if not self.weights:
            raise InputError("one of its weights is missing from the file")
        return self.weights.pop(0)

    def setting(self, *names: str, default: Any = None) -> Any:
        """Return a setting under the first of its names that the layer's version uses."""
        value = next((self.config[name] for name in names if name in self.config), default)
        if isinstance(value, dict) and value.get("class_name") in ("__numpy__", "__tuple__"):
            return value["config"]["value"] if "config" in value else value["items"]
        return value

    @property
    def channel_axis(self) -> int:
        """The axis of channels in this layer's input and output."""
        return 1 if self.config.get("data_format") == "channels_first" else -1


def _activate(call: Call, x: Tensor) -> Tensor:
    match activation := call.config.get("activation"):
        case None | "linear":
            return x
        case "relu":
            return activations.relu(call.lowering, x)
        case "relu6":
            return activations.clip(call.lowering, x, 0, 6)
        case "leaky_relu":
            return activations.leaky_relu(call.lowering, x, "0.2")
        case "hard_tanh":
            return activations.clip(call.lowering, x, -1, 1)
        case "tanh" | "sigmoid":
            return activations.smooth(x, activation.capitalize(), call.place)
        case "softmax" | "log_softmax":
            name = activation.title().replace("_", "")
            return activations.softmax(x, name, call.place, x.shape[-1])
        case {"class_name": "ReLU" | "LeakyReLU" as kind, "config": config}:
            return LAYERS[kind](Call(call.lowering, kind, call.place, config, []), x)
    name = activation.get("config") if isinstance(activation, dict) else activation
    raise InputError(f"its activation {quoted(name)} is not a supported piecewise affine one")


def _dense(call: Call, x: Tensor) -> Tensor:
    kernel, biases = call.weight(), call.weight("use_bias")
    return _activate(call, linear.dense(call.lowering, x, kernel.T, biases))


def _window(call: Call, x: Tensor, size: Any) -> Window:
    def spread(value: Any) -> Any:
        return [value] * (x.ndim - 2) if isinstance(value, int) else value

    size = spread(size)
    strides, dilations = call.setting("strides") or size, call.setting("dilation_rate", default=1)
    window = Window(size, spread(strides), spread(dilations), [(0, 0)] * len(size))
    match call.config.get("padding", "valid"):
        case "valid":
            return window
        case "same":
            return window.same(x)
        case "causal":
            return Window(size, window.strides, window.dilations, [(window.extents[0] - 1, 0)])
    raise InputError(f"padding {quoted(call.config['padding'])} is unknown")


def _conv(call: Call, x: Tensor) -> Tensor:
    x = np.moveaxis(x, call.channel_axis, 1)
    kernel, biases, groups = call.weight(), call.weight("use_bias"), call.config.get("groups", 1)
    if call.kind.startswith("Depthwise"):
        kernel, groups = kernel.reshape(*kernel.shape[:-2], 1, -1), x.shape[1]
    kernel = np.moveaxis(kernel, (-1, -2), (0, 1))
    result = convolve(call.lowering, x, kernel, biases, _window(call, x, kernel.shape[2:]), groups)
    return _activate(call, np.moveaxis(result, 1, call.channel_axis))


def _pool(call: Call, x: Tensor) -> Tensor:
    x = np.moveaxis(x, call.channel_axis, 1)
    whole = call.kind.startswith("Global")
    window = _window(call, x, x.shape[2:] if whole else call.setting("pool_size"))
    if "Max" in call.kind:
        result = max_pool(call.lowering, x, window)
    else:
        result = average_pool(call.lowering, x, window, count_padding=False)
    if whole and not call.config.get("keepdims"):
        return result.reshape(result.shape[:2])
    return np.moveaxis(result, 1, call.channel_axis)


def _zero_padding(call: Call, x: Tensor) -> Tensor:
    x = np.moveaxis(x, call.channel_axis, 1)
    padding = call.setting("padding")
    widths = [(0, 0), (0, 0), *([padding] if x.ndim == 3 else padding)]
    return np.moveaxis(linear.pad(x, widths, "constant"), 1, call.channel_axis)


def _batch_norm(call: Call, x: Tensor) -> Tensor:
    (axis,) = np.ravel(call.setting("axis", default=-1)).tolist()
    scale, shift = call.weight("scale"), call.weight("center")
    statistics, epsilon = (call.weight(), call.weight()), call.config["epsilon"]
    return linear.batch_norm(call.lowering, x, axis, statistics, epsilon, scale, shift)


def _normalization(call: Call, x: Tensor) -> Tensor:
    if call.setting("mean") is None:
        mean, variance, _count = call.weight(), call.weight(), call.weight()
    else:
        mean, variance = exact(call.setting("mean")), exact(call.setting("variance"))
    kept = {axis % x.ndim for axis in np.ravel(call.setting("axis") or []).tolist()}
    shape = [size if axis in kept else 1 for axis, size in enumerate(x.shape)]
    mean, variance = (t.reshape(shape if t.size > 1 else ()) for t in (mean, variance))
    root = linear.square_root(call.lowering, variance)
    deviation = activations.clip(call.lowering, root, _SMALLEST_DEVIATION, None)
    if call.config.get("invert"):
        return linear.add(call.lowering, linear.multiply(x, deviation), mean)
    return linear.divide(linear.subtract(call.lowering, x, mean), deviation)


def _rescaling(call: Call, x: Tensor) -> Tensor:
    scaled = linear.multiply(x, exact(call.setting("scale")))
    return linear.add(call.lowering, scaled, exact(call.setting("offset", default=0)))


def _relu(call: Call, x: Tensor) -> Tensor:
    if call.setting("threshold"):
        raise InputError("a nonzero threshold makes it jump, which is not supported")
    slope, top = call.setting("negative_slope", default=0), call.setting("max_value")
    if not slope:
        return activations.clip(call.lowering, x, 0, top)
    result = activations.leaky_relu(call.lowering, x, slope)
    if top is None:
        return result
    excess = activations.relu(call.lowering, linear.subtract(call.lowering, x, exact(top)))
    return linear.subtract(call.lowering, result, excess)


def _softmax(call: Call, x: Tensor) -> Tensor:
    group = int(np.prod(np.take(x.shape, call.setting("axis", default=-1))))
    return activations.softmax(x, "Softmax", call.place, group)


def _sum(call: Call, *tensors: Tensor) -> Tensor:
    if len({x.ndim for x in tensors if x.ndim}) > 1:
        raise InputError("merges tensors of different ranks, which is not supported")
    return reduce(partial(linear.add, call.lowering), tensors)


def _each_rank(*prefixes: str) -> list[str]:
    return [f"{prefix}{rank}D" for prefix in prefixes for rank in (1, 2, 3)]


_INERT = (
    *("ActivityRegularization", "AlphaDropout", "Dropout", "GaussianDropout", "GaussianNoise"),
    *("Identity", "InputLayer", *_each_rank("SpatialDropout")),
)
_POOLS = _each_rank("AveragePooling", "MaxPooling", "GlobalAveragePooling", "GlobalMaxPooling")

LAYERS: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(_INERT, lambda _, x: x),
    **dict.fromkeys(_POOLS, _pool),
    **dict.fromkeys(_each_rank("Conv", "DepthwiseConv"), _conv),
    **dict.fromkeys(_each_rank("ZeroPadding"), _zero_padding),
    "Activation": _activate,
    "Add": _sum,
    "Average": lambda call, *xs: linear.divide(_sum(call, *xs), exact(len(xs))),
    "BatchNormalization": _batch_norm,
    "Concatenate": lambda call, *xs: linear.concatenate(xs, call.config["axis"]),
    "Dense": _dense,
    "Flatten": lambda call, x: np.moveaxis(x, call.channel_axis, -1).reshape(1, -1),
    "LeakyReLU": lambda call, x: activations.leaky_relu(
        call.lowering, x, call.setting("negative_slope", "alpha")
    ),
    "Maximum": lambda call, *xs: activations.maximum(call.lowering, xs),
    "Minimum": lambda call, *xs: activations.minimum(call.lowering, xs),
    "Multiply": lambda _, *xs: reduce(linear.multiply, xs),
    "Normalization": _normalization,
    "PReLU": lambda call, x: activations.leaky_relu(call.lowering, x, call.weight()),
    "Permute": lambda call, x: x.transpose(0, *call.setting("dims")),
    "ReLU": _relu,
    "Rescaling": _rescaling,
    "Reshape": lambda call, x: x.reshape(1, *call.setting("target_shape")),
    "Softmax": _softmax,
    "Subtract": lambda call, left, right: linear.subtract(call.lowering, left, right),
}
