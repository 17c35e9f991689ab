"""Intervals, and affine forms in a circuit's values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactrelu.arithmetic import AffineMap, Number, rationals
from exactrelu.errors import InputError
from exactrelu.network import Network

ZERO, ONE = fmpq(0), fmpq(1)


class Interval(NamedTuple):
    """A closed, bounded interval."""

    lower: fmpq
    upper: fmpq

    @classmethod
    def within(cls, radius: fmpq) -> "Interval":
        """The interval [−radius, radius]."""
        return cls(-radius, radius)

    @classmethod
    def read(cls, ends: Iterable[Number], where: str) -> "Interval":
        """The interval that a user gave as ``(low, high)``."""
        exact = rationals(ends, where)
        if len(exact) != 2:
            raise InputError(f"{where}: expected (low, high), got {len(exact)} numbers")
        if exact[0] >= exact[1]:
            raise InputError(f"{where}: the low end {exact[0]} is not below {exact[1]}")
        return cls(*exact)

    @property
    def width(self) -> fmpq:
        return self.upper - self.lower

    @property
    def centre(self) -> fmpq:
        return (self.lower + self.upper) / 2

    @property
    def magnitude(self) -> fmpq:
        return max(-self.lower, self.upper)

    def widened(self, margin: fmpq) -> "Interval":
        return Interval(self.lower - margin, self.upper + margin)

    def __str__(self) -> str:
        return f"[{self.lower}, {self.upper}]"


Range: TypeAlias = Interval | None
"""Where a value lies. None is the whole real line."""

UNIT = Interval(ZERO, ONE)
SYMMETRIC = Interval.within(ONE)


def covers(outer: Range, inner: Range) -> bool:
    """Whether ``outer`` holds all of ``inner``."""
    if outer is None or inner is None:
        return outer is None
    return bool(outer.lower <= inner.lower and inner.upper <= outer.upper)


@dataclass(frozen=True)
class Form:
    """A constant plus a weighted sum of numbered values. No weight is zero."""

    weights: Mapping[int, fmpq] = field(default_factory=dict)
    constant: fmpq = ZERO

    @classmethod
    def of(cls, index: int) -> "Form":
        """One value, as it is."""
        return cls({index: ONE})

    def __add__(self, other: "Form | fmpq") -> "Form":
        if not isinstance(other, Form):
            return Form(self.weights, self.constant + other)
        weights = dict(self.weights)
        for index, weight in other.weights.items():
            weights[index] = weights.get(index, ZERO) + weight
        return Form({i: w for i, w in weights.items() if w}, self.constant + other.constant)

    def __sub__(self, other: "Form | fmpq") -> "Form":
        return self + other * -1

    def __mul__(self, factor: fmpq | int) -> "Form":
        weights = {i: w * factor for i, w in self.weights.items()} if factor else {}
        return Form(weights, self.constant * factor)

    def value(self, values: Sequence[fmpq]) -> fmpq:
        """The form at given values."""
        return sum((w * values[i] for i, w in self.weights.items()), self.constant)

    def range(self, ranges: Sequence[Range]) -> Range:
        """Where the form lies when each value is in its range."""
        lower = upper = self.constant
        for index, weight in self.weights.items():
            if (interval := ranges[index]) is None:
                return None
            low, high = interval if weight > 0 else interval[::-1]
            lower, upper = lower + weight * low, upper + weight * high
        return Interval(lower, upper)

    def error(self, errors: Sequence[fmpq]) -> fmpq:
        """How far the form can move when each value moves by its error."""
        return sum((abs(w) * errors[i] for i, w in self.weights.items()), ZERO)


def affine_network(forms: Sequence[Form], inputs: Iterable[int]) -> Network:
    """The network without hidden layers that computes ``forms`` from the values ``inputs``."""
    column = {index: j for j, index in enumerate(inputs)}
    rows = [{column[i]: w for i, w in form.weights.items()} for form in forms]
    return Network([AffineMap.sparse(rows, [form.constant for form in forms], len(column))])


def forms_of(affine: AffineMap) -> list[Form]:
    """The outputs of an affine map, as forms in its inputs."""
    return [Form(row, offset) for row, offset in zip(affine.rows, affine.offsets, strict=True)]
