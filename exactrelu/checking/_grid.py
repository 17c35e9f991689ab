"""The instances on which a reading is checked, and the user's changes to them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Self

from exactrelu.arithmetic import fraction, listed, rational
from exactrelu.errors import InputError, LimitError
from exactrelu.network.sizes import span, whole

from ._results import Parameter

INSTANCES = 100_000
"""Instances in one grid."""


class Grid:
    """Every combination of the given values: ints, Fractions, words or tuples of numbers.

    Examples
    --------
    >>> list(Grid(n=[1, 2], kind=["odd"]))
    [{'n': 1, 'kind': 'odd'}, {'n': 2, 'kind': 'odd'}]
    >>> list(Grid.rows("n d", [(1, 2), (2, 5)]).changed({"d": "7"}))
    [{'n': 1, 'd': 7}, {'n': 2, 'd': 7}]
    """

    def __init__(self, **axes: Iterable[Parameter]) -> None:
        values = [listed(axis, name) for name, axis in axes.items()]
        _require_size(math.prod(map(len, values)))
        self.names = tuple(axes)
        self._rows: list[tuple[Parameter, ...]] = list(product(*values))

    @classmethod
    def rows(cls, names: str, rows: Iterable[Sequence[Parameter]]) -> Self:
        """Just the listed combinations, for names separated by spaces."""
        self = cls()
        self.names = tuple(names.split())
        self._rows = list(dict.fromkeys(map(tuple, rows)))
        if any(len(row) != len(self.names) for row in self._rows):
            raise InputError(f"grid: each row needs one value for each of {names}")
        return self

    def __iter__(self) -> Iterator[dict[str, Parameter]]:
        return (dict(zip(self.names, row, strict=True)) for row in self._rows)

    def __or__(self, other: "Grid") -> "Grid":
        """The instances of both grids, each once."""
        if set(self.names) != set(other.names):
            raise InputError(f"grids over {self.names} and {other.names} cannot be joined")
        rows = ([point[name] for name in self.names] for point in (*self, *other))
        return self.rows(" ".join(self.names), rows)

    def changed(self, settings: Mapping[str, Any]) -> "Grid":
        """Replace the values of the parameters that ``settings`` names, and keep the rest.

        A setting is a value, a list of values, or text as ``--set`` takes it.
        """
        axes = {
            name: _values(name, settings[name], [row[i] for row in self._rows])
            for i, name in enumerate(self.names)
            if name in settings
        }
        kept = [name for name in self.names if name not in axes]
        rest = self.rows(" ".join(kept), ([point[name] for name in kept] for point in self))
        _require_size(len(rest._rows) * math.prod(map(len, axes.values())))
        points = (old | new for old, new in product(rest, Grid(**axes)))
        return self.rows(" ".join(self.names), ([p[name] for name in self.names] for p in points))


def _values(name: str, setting: Any, defaults: Sequence[Parameter]) -> list[Parameter]:
    """Read a setting as values of the same sort as the defaults."""
    if any(isinstance(default, tuple) for default in defaults):
        entries = [x for default in defaults if isinstance(default, tuple) for x in default]
        if isinstance(setting, str):
            setting = re.split(r";|(?<=[\])])\s*,", setting)
        elif not any(isinstance(group, Iterable) for group in _entries(setting)):
            setting = [setting]
        return [tuple(_numbers(name, group, entries)) for group in setting]
    if any(isinstance(default, str) for default in defaults):
        return [str(word).strip() for word in _entries(setting)]
    return list(_numbers(name, setting, defaults))


def _entries(setting: Any) -> list[Any]:
    if isinstance(setting, str):
        return [] if setting.strip() in ("()", "[]") else re.split("[,;]", setting.strip("[]() "))
    return list(setting) if isinstance(setting, Iterable) else [setting]


def _numbers(name: str, setting: Any, defaults: Sequence[Parameter]) -> Iterator[Any]:
    are_whole = all(isinstance(default, int) for default in defaults)
    for entry in _entries(setting):
        if isinstance(entry, str) and ".." in entry:
            values = span(entry, name)
            _require_size(values.stop - values.start)
            yield from _numbers(name, values, defaults)
        else:
            yield whole(entry, name) if are_whole else fraction(rational(entry, name))


def _require_size(instances: int) -> None:
    if instances > INSTANCES:
        raise LimitError(f"a grid may have {INSTANCES:,} instances; set fewer values")
