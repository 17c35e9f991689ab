"""Axis-parallel boxes."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from exactrelu.arithmetic import Number, exact_text, fractions, listed, rationals, readable_text
from exactrelu.errors import InputError


@dataclass(frozen=True, init=False, repr=False)
class Box:
    """A closed box, from one ``(low, high)`` for each input. Equal ends fix that input.

    Examples
    --------
    >>> print(Box([(-1, 1), (0, "0.5")]))
    [-1, 1] × [0, 1/2]
    """

    bounds: tuple[tuple[Fraction, Fraction], ...]

    def __init__(self, bounds: Iterable[Iterable[Number]]) -> None:
        pairs = []
        for i, pair in enumerate(listed(bounds, "box")):
            ends = rationals(pair, f"box[{i}]")
            if len(ends) != 2:
                raise InputError(f"box[{i}]: expected (low, high), got {len(ends)} numbers")
            if ends[0] > ends[1]:
                raise InputError(f"box[{i}]: the domain is empty, since {ends[0]} > {ends[1]}")
            pairs.append(fractions(ends))
        if not pairs:
            raise InputError("box: needs one (low, high) for each input")
        object.__setattr__(self, "bounds", tuple(pairs))

    @classmethod
    def cube(cls, inputs: int, low: Number = 0, high: Number = 1) -> Self:
        """The box with the same ends for every input."""
        return cls([(low, high)] * inputs)

    @property
    def inputs(self) -> int:
        """The number of coordinates."""
        return len(self.bounds)

    def __contains__(self, point: Iterable[Number]) -> bool:
        exact = fractions(rationals(point, "point"))
        return len(exact) == self.inputs and all(
            low <= x <= high for x, (low, high) in zip(exact, self.bounds, strict=True)
        )

    def __str__(self) -> str:
        sides = [f"[{readable_text(low)}, {readable_text(high)}]" for low, high in self.bounds]
        if len(sides) > 1 and len(set(sides)) == 1:
            return f"{sides[0]}^{len(sides)}"
        return " × ".join(sides)

    def __repr__(self) -> str:
        return f"Box({[(exact_text(low), exact_text(high)) for low, high in self.bounds]})"


@dataclass(frozen=True)
class BoxUnion:
    """Several boxes, studied one by one: a region that meets two is counted in each."""

    boxes: tuple[Box, ...]

    def __post_init__(self) -> None:
        if len({box.inputs for box in self.boxes}) != 1:
            raise InputError("a union needs boxes that all have the same number of inputs")

    @property
    def inputs(self) -> int:
        """The number of coordinates."""
        return self.boxes[0].inputs

    def __str__(self) -> str:
        return f"a union of {len(self.boxes)} boxes"
