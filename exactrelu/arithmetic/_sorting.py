"""Sorting by rationals, whose comparisons are slow."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from flint import fmpq

_T = TypeVar("_T")


def sorted_exactly(items: Iterable[_T], key: Callable[[_T], fmpq]) -> list[_T]:
    """Sort by a rational key. A rough pass on integers leaves the exact one little to do."""
    return sorted(sorted(items, key=lambda item: _fixed_point(key(item))), key=key)


def _fixed_point(value: fmpq) -> int:
    return (int(value.p) << 56) // int(value.q)
