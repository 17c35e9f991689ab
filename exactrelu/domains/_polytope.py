"""Domains given by inequalities, or by none."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from exactrelu.arithmetic import AffineMap, Number, rationals
from exactrelu.errors import InputError


@dataclass(frozen=True, init=False)
class Polytope:
    """The set of x with ``normals @ x <= offsets``. It may be flat or unbounded.

    Attributes
    ----------
    slack
        The map x ↦ offsets − normals @ x, which is nonnegative exactly on the polytope.

    Examples
    --------
    >>> triangle = Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 1])
    >>> ("1/2", "1/2") in triangle
    True
    """

    slack: AffineMap

    def __init__(self, normals: Any, offsets: Any) -> None:
        try:
            given = AffineMap(normals, offsets)
        except InputError as error:
            cause = str(error).replace("weights", "normals").replace("biases", "offsets")
            raise type(error)(cause) from None
        negated = ({j: -weight for j, weight in row.items()} for row in given.rows)
        object.__setattr__(self, "slack", AffineMap.sparse(negated, given.offsets, given.inputs))

    @property
    def inputs(self) -> int:
        """The number of coordinates."""
        return self.slack.inputs

    def __contains__(self, point: Iterable[Number]) -> bool:
        exact = rationals(point, "point")
        return len(exact) == self.inputs and all(s >= 0 for s in self.slack.apply(exact))

    def __str__(self) -> str:
        return f"a polytope of {self.slack.outputs} inequalities in R^{self.inputs}"


@dataclass(frozen=True)
class Space:
    """All of Rⁿ. Pass it to override the box that a network's file names."""

    inputs: int

    def __contains__(self, point: Iterable[Number]) -> bool:
        return len(rationals(point, "point")) == self.inputs

    def __str__(self) -> str:
        return f"all of R^{self.inputs}"
