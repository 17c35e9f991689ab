"""Reading a live PyTorch module by running it on a tensor that records what is done to it.

Each entry of a traced tensor is a NaN whose payload numbers a form. PyTorch's own views, copies
and in-place writes therefore move forms about correctly, and arithmetic that escapes the trace
yields NaN, which is refused, instead of a wrong weight.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch

from exactrelu.errors import InputError
from exactrelu.network import Network

from ._lowering import Lowering
from ._named_tensors import torch_values
from ._refusals import located, printable, quoted
from ._tensors import Tensor, entries, stored
from ._torch_functions import FUNCTIONS, Call

_QUIET_NAN = 0x7FF8 << 48
_SPOILED = 1 << 47
"""The payload of an entry that an in-place write may or may not have reached."""

_QUERIES = {"__len__", "device", "dim", "dtype", "ndim", "numel", "requires_grad", "shape", "size"}
_MOVES = {
    *("T", "__getitem__", "chunk", "clone", "data", "detach", "expand", "flatten"),
    *("flip", "mT", "movedim", "narrow", "permute", "repeat", "reshape", "roll", "select", "split"),
    *("squeeze", "swapaxes", "t", "transpose", "unbind", "unflatten", "unsqueeze", "view"),
    *("__setitem__", "cat", "concat", "concatenate", "hstack", "pixel_shuffle", "stack"),
}
_CASTS = {"contiguous", "cpu", "double", "float", "to", "type_as"}


def from_torch(module: Any, input_shape: Sequence[int] | None = None) -> Network:
    """Convert a ``torch.nn.Module``, as it acts in evaluation mode, without rounding its weights.

    Parameters
    ----------
    module
        A module whose ``forward`` takes one tensor. It is left as it was.
    input_shape
        The shape of one input, without the batch axis. By default it is the input size of the
        first ``Linear`` layer, which suits only dense networks.

    Raises
    ------
    InputError
        If the module does something that is not piecewise affine. The message names the layer.
    """
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"expected a torch.nn.Module, got {type(module).__name__}")
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise InputError("TorchScript cannot be traced; pass the original module, or use ONNX")
    trace = _Trace()
    with located("input_shape"):
        shape = _dense_input(module) if input_shape is None else np.ravel(input_shape).tolist()
        x = trace.encode(trace.lowering.input([1, *shape]))
    generator = torch.get_rng_state()
    with _tracing(module, trace):
        try:
            result = module(x)
        except RuntimeError as error:
            raise InputError(f"{trace.places[-1]}: {printable(error)}") from error
    if not torch.equal(generator, torch.get_rng_state()):
        raise InputError("the module draws random numbers in evaluation mode; make them inputs")
    with located("output"):
        outputs = result if isinstance(result, tuple | list) else [result]
        if not all(isinstance(output, torch.Tensor) for output in outputs):
            raise InputError("expected a tensor or a tuple of tensors")
        return trace.lowering.network(trace.decode(outputs))


def _dense_input(module: Any) -> list[int]:
    weighted = (part for part in module.modules() if getattr(part, "weight", None) is not None)
    first = next((part for part in weighted if np.ndim(part.weight) > 1), None)
    if not isinstance(first, torch.nn.Linear):
        raise InputError("is needed for this module: one input's shape, such as (1, 28, 28)")
    return [first.in_features]


class _Traced(torch.Tensor):  # type: ignore[misc,unused-ignore]
    """A tensor that depends on the input."""

    @classmethod
    def __torch_function__(
        cls, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        trace = _ACTIVE.get(None)
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__
        if trace is None or name in _QUERIES:
            untraced: Any = super().__torch_function__
            return untraced(func, types, args, kwargs)
        # The trace's own work on tensors is not traced.
        token = _ACTIVE.set(None)
        try:
            with located(trace.places[-1]):
                return trace.call(name, func, args, kwargs or {})
        finally:
            _ACTIVE.reset(token)


class _Trace:
    """The forms that traced tensors refer to, and the modules that are running."""

    def __init__(self) -> None:
        self.lowering = Lowering()
        self.places: list[str] = ["the module"]
        self._forms: list[Any] = []
        self._possible_aliases: dict[int, list[Any]] = {}

    def encode(self, tensor: Tensor) -> Any:
        numbers = np.arange(len(self._forms), len(self._forms) + tensor.size) | _QUIET_NAN
        self._forms.extend(entries(tensor).flat)
        return torch.from_numpy(numbers.view(np.float64).reshape(tensor.shape)).as_subclass(_Traced)

    def decode(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return [self.decode(part) for part in value]
        if isinstance(value, _Traced):
            numbers = value.numpy(force=True).view(np.int64) ^ _QUIET_NAN
            if (numbers == _SPOILED).any():
                raise InputError(
                    "reads a tensor that an in-place write may have changed through a cast or "
                    "contiguous(); use clone(), or write out of place"
                )
            picked = map(self._forms.__getitem__, numbers.ravel().tolist())
            return np.fromiter(picked, object, numbers.size).reshape(numbers.shape)
        return stored(torch_values(value), "tensor") if isinstance(value, torch.Tensor) else value

    def call(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if name in _CASTS:
            targets = (*args[1:], *kwargs.values())
            dtypes = (getattr(target, "dtype", target) for target in targets)
            if not all(d.is_floating_point for d in dtypes if isinstance(d, torch.dtype)):
                raise InputError("casts a computed value to integers, which is not supported")
            copy = args[0].clone(memory_format=torch.contiguous_format)
            if not kwargs.get("copy"):
                # Whether PyTorch copies here depends on types and strides that are not traced.
                group = self._possible_aliases.setdefault(_storage(args[0]), [])
                group += [args[0], copy]
                self._possible_aliases[_storage(copy)] = group
            return copy
        if name in _MOVES:
            return function(*self._movable(name, args), **kwargs)
        in_place = kwargs.get("inplace") or (name.endswith("_") and not name.endswith("__"))
        if (operation := FUNCTIONS.get(name.strip("_"))) is None:
            raise InputError(f"{name} is not among the supported piecewise affine functions")
        settings = {key: self.decode(value) for key, value in kwargs.items() if key != "inplace"}
        if "axis" in settings:
            settings["dim"] = settings.pop("axis")
        call = Call(self.lowering, name.strip("_"), self.places[-1])
        values = operation(call, *self.decode(args), **settings)
        if "dropout" in name:
            return args[0]  # PyTorch returns the same tensor, so later writes reach both.
        result = self.encode(np.asarray(values))
        return self._target(args[0]).copy_(result) if in_place else result

    def _movable(self, name: str, args: Any) -> Any:
        """Trace the constants that a join or an assignment mixes with traced entries."""

        def traced(value: Any) -> Any:
            return (
                value if isinstance(value, _Traced) else self.encode(np.array(self.decode(value)))
            )

        if name == "__setitem__":
            return self._target(args[0]), args[1], traced(args[2])
        if args and isinstance(args[0], tuple | list):
            return [traced(part) for part in args[0]], *args[1:]
        return args

    def _target(self, tensor: Any) -> Any:
        """Prepare a tensor to be written in place."""
        if not isinstance(tensor, _Traced):
            raise InputError("writes into a constant tensor; use a = a + b, or torch.cat")
        for other in self._possible_aliases.get(_storage(tensor), ()):
            if _storage(other) != _storage(tensor):
                other.numpy(force=True).view(np.int64)[...] = _QUIET_NAN | _SPOILED
        return tensor


def _storage(tensor: Any) -> int:
    return int(tensor.untyped_storage().data_ptr())


_ACTIVE: ContextVar[_Trace | None] = ContextVar("trace")


@contextmanager
def _tracing(module: Any, trace: _Trace) -> Iterator[None]:
    """Put a module in evaluation mode and follow which part runs; undo both afterwards."""

    def leave(*_: Any) -> None:
        trace.places.pop()

    with ExitStack() as stack:
        for name, part in module.named_modules():
            place = f"{f'layer {quoted(name)}' if name else 'the module'} ({type(part).__name__})"
            stack.callback(setattr, part, "training", part.training)
            part.training = False
            enter = part.register_forward_pre_hook(lambda *_, p=place: trace.places.append(p))
            stack.enter_context(enter)
            stack.enter_context(part.register_forward_hook(leave))
        stack.enter_context(torch.no_grad())
        stack.callback(_ACTIVE.reset, _ACTIVE.set(trace))
        yield
