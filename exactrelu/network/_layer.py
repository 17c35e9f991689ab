"""One affine map and the units that follow it."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from flint import fmpq, fmpz

from exactrelu._wording import counted
from exactrelu.arithmetic import AffineMap, listed
from exactrelu.errors import InputError

_Exact = TypeVar("_Exact", fmpq, fmpz)


class Activation(IntEnum):
    """What a unit does with its pre-activation z."""

    RELU = 0
    """max(z, 0)."""
    STEP = 1
    """1 if z > 0, else 0."""
    IDENTITY = 2
    """z. Such a unit carries a value and never splits a region."""


_RELU, _STEP, _IDENTITY = map(int, Activation)


@dataclass(frozen=True, init=False, repr=False, slots=True)
class Layer:
    """An affine map, then an activation on each of its outputs.

    Parameters
    ----------
    affine
        The map to the pre-activations.
    activation
        ``"relu"``, ``"step"`` or ``"identity"`` for the whole layer, or one for each unit.

    Attributes
    ----------
    units
        The `Activation` of each unit, a byte each.
    """

    affine: AffineMap
    units: bytes

    def __init__(
        self, affine: AffineMap, activation: str | Activation | Iterable[str | int] = "relu"
    ) -> None:
        if isinstance(activation, str | Activation):
            units = bytes([_code(activation)]) * affine.outputs
        elif isinstance(activation, bytes) and max(activation, default=0) < len(Activation):
            units = activation
        else:
            units = bytes(map(_code, listed(activation, "activation")))
        if len(units) != affine.outputs:
            raise InputError(
                f"activation: has {len(units)} entries, but the layer has {affine.outputs} units"
            )
        object.__setattr__(self, "affine", affine)
        object.__setattr__(self, "units", units)

    @property
    def width(self) -> int:
        """The number of units."""
        return len(self.units)

    @property
    def switching(self) -> int:
        """The number of ReLU and Step units."""
        return len(self.units) - self.units.count(_IDENTITY)

    def activate(self, values: Sequence[_Exact], one: _Exact) -> list[_Exact]:
        """Apply the units to pre-activations that are scaled so that ``one`` stands for 1."""
        zero = one * 0
        return [
            z if unit == _IDENTITY else zero if z <= zero else z if unit == _RELU else one
            for z, unit in zip(values, self.units, strict=True)
        ]

    def __repr__(self) -> str:
        kinds = (f"{n} {kind.name.lower()}" for kind in Activation if (n := self.units.count(kind)))
        return f"<Layer from {counted(self.affine.inputs, 'input')} to {', '.join(kinds)}>"


def _code(name: object) -> int:
    if isinstance(name, Activation):
        return name
    if isinstance(name, str) and name.strip().upper() in Activation.__members__:
        return Activation[name.strip().upper()]
    raise InputError(f"activation: expected relu, step or identity, got {reprlib.repr(name)}")
