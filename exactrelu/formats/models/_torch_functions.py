"""What each supported PyTorch function does. Parameters are named and ordered as in PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from exactrelu.errors import InputError

from . import _activations as activations
from . import _linear as linear
from ._lowering import Lowering
from ._tensors import Tensor, exact, forms
from ._windows import Window, average_pool, convolve, max_pool


@dataclass(frozen=True)
class Call:
    """A function's name and surroundings."""

    lowering: Lowering
    name: str
    place: str

    @property
    def rank(self) -> int:
        """The number of spatial axes, from a name such as ``conv2d``."""
        return int(self.name[-2])

    def spread(self, setting: Any) -> list[Any]:
        """Return a setting for each spatial axis."""
        values = list(setting) if isinstance(setting, list) else [setting]
        return values * self.rank if len(values) == 1 else values


def _add(call: Call, x: Tensor, other: Any, alpha: Any = 1) -> Tensor:
    return linear.add(call.lowering, x, linear.multiply(np.asarray(other), exact(alpha)))


def _window(call: Call, size: Any, stride: Any, padding: Any, dilation: Any) -> Window:
    widths = [(width, width) for width in call.spread(padding)]
    return Window(call.spread(size), call.spread(stride or size), call.spread(dilation), widths)


def _conv(
    call: Call,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    widths = 0 if isinstance(padding, str) else padding
    window = _window(call, list(weight.shape[2:]), stride, widths, dilation)
    window = window.same(x) if padding == "same" else window
    return convolve(call.lowering, x, weight, bias, window, groups)


def _max_pool(
    call: Call,
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    window = _window(call, kernel_size, stride, padding, dilation)
    return max_pool(call.lowering, x, replace(window, ceil=ceil_mode))


def _avg_pool(
    call: Call,
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    if divisor_override is not None:
        raise InputError("divisor_override is not supported")
    window = replace(_window(call, kernel_size, stride, padding, 1), ceil=ceil_mode)
    return average_pool(call.lowering, x, window, count_padding=count_include_pad)


def _adaptive_pool(call: Call, x: Tensor, output_size: Any, return_indices: bool = False) -> Tensor:
    axes = [[slice(i, i + 1) for i in range(length)] for length in x.shape[: -call.rank]]
    for length, wanted in zip(x.shape[-call.rank :], call.spread(output_size), strict=True):
        n = wanted or length
        axes.append([slice(i * length // n, -(-(i + 1) * length // n)) for i in range(n)])
    x = forms(x)
    windows = (x[cuts].ravel() for cuts in product(*axes))
    if "max" in call.name:
        pooled = [activations.largest(call.lowering, window.tolist()) for window in windows]
    else:
        pooled = [linear.mean(call.lowering, window, [0], keep=True)[0] for window in windows]
    return np.array(pooled, object).reshape([len(cuts) for cuts in axes])


def _batch_norm(
    call: Call,
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: Any = None,
    eps: float = 1e-5,
) -> Tensor:
    if training:
        raise InputError("normalises by each batch's own statistics, so it is not affine")
    return linear.batch_norm(call.lowering, x, 1, (running_mean, running_var), eps, weight, bias)


def _dropout(call: Call, x: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    if training and p:
        raise InputError("drops units even in evaluation mode; pass training=self.training")
    return x


def _reduce(call: Call, x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    reduction = linear.mean if call.name == "mean" else linear.total
    axes = range(x.ndim) if dim in (None, []) else np.ravel(dim).tolist()
    return reduction(call.lowering, x, axes, keep=keepdim)


def _pad(call: Call, x: Tensor, pad: Any, mode: str = "constant", value: Any = None) -> Tensor:
    # PyTorch lists the last axis first.
    widths = list(zip(pad[::2], pad[1::2], strict=True))[::-1]
    mode = {"replicate": "edge", "circular": "wrap"}.get(mode, mode)
    return linear.pad(x, [(0, 0)] * (x.ndim - len(widths)) + widths, mode, value or 0)


def _prelu(call: Call, x: Tensor, weight: Tensor) -> Tensor:
    return activations.leaky_relu(call.lowering, x, weight.reshape(-1, *[1] * (x.ndim - 2)))


def _softmax(
    call: Call, x: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    axis = (0 if x.ndim in (1, 3) else 1) if dim is None else dim
    return activations.softmax(x, call.name.title().replace("_", ""), call.place, x.shape[axis])


def _extreme(call: Call, x: Tensor, other: Any = None) -> Tensor:
    if not isinstance(other, np.ndarray):
        raise InputError(f"{call.name} is supported between two tensors, not along an axis")
    extreme = activations.maximum if call.name.startswith("max") else activations.minimum
    return extreme(call.lowering, [x, other])


def _clamp(call: Call, x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    return activations.clip(call.lowering, x, min, max)


def _each_rank(*prefixes: str) -> list[str]:
    return [f"{prefix}{rank}d" for prefix in prefixes for rank in (1, 2, 3)]


FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(_each_rank("conv"), _conv),
    **dict.fromkeys(_each_rank("max_pool"), _max_pool),
    **dict.fromkeys(_each_rank("avg_pool"), _avg_pool),
    **dict.fromkeys(_each_rank("adaptive_avg_pool", "adaptive_max_pool"), _adaptive_pool),
    **dict.fromkeys(("alpha_dropout", "dropout", *_each_rank("dropout")), _dropout),
    **dict.fromkeys(("clamp", "clip", "clamp_min"), _clamp),
    **dict.fromkeys(("max", "maximum", "min", "minimum"), _extreme),
    **dict.fromkeys(("mean", "sum"), _reduce),
    **dict.fromkeys(("softmax", "log_softmax"), _softmax),
    **dict.fromkeys(("matmul", "mm"), lambda call, a, b: linear.matmul(call.lowering, a, b)),
    "abs": lambda call, x: activations.leaky_relu(call.lowering, x, -1),
    "add": _add,
    "batch_norm": _batch_norm,
    "clamp_max": lambda call, x, max: _clamp(call, x, None, max),
    "div": lambda _, x, other: linear.divide(x, np.asarray(other)),
    "hardsigmoid": lambda call, x: activations.hard_sigmoid(call.lowering, x, "1/6", "1/2"),
    "hardtanh": lambda call, x, min_val=-1, max_val=1: _clamp(call, x, min_val, max_val),
    "leaky_relu": lambda call, x, negative_slope=0.01: activations.leaky_relu(
        call.lowering, x, negative_slope
    ),
    "linear": lambda call, x, weight, bias=None: linear.dense(call.lowering, x, weight, bias),
    "mul": lambda _, x, other: linear.multiply(x, np.asarray(other)),
    "neg": lambda _, x: linear.multiply(x, exact(-1)),
    "pad": _pad,
    "prelu": _prelu,
    "relu": lambda call, x: activations.relu(call.lowering, x),
    "relu6": partial(_clamp, min=0, max=6),
    "rsub": lambda call, x, other: linear.subtract(call.lowering, np.asarray(other), x),
    "sigmoid": lambda call, x: activations.smooth(x, "Sigmoid", call.place),
    "sub": lambda call, x, other, alpha=1: _add(call, x, other, -alpha),
    "tanh": lambda call, x: activations.smooth(x, "Tanh", call.place),
}
