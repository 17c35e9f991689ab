"""The accuracies that may be asked for."""

from flint import fmpq

from exactrelu.arithmetic import Number, rational
from exactrelu.constructions.circuits._inputs import decimal
from exactrelu.constructions.circuits._normal import LARGEST_EPS, SMALLEST_EPS
from exactrelu.errors import InputError, LimitError


class TooAccurateError(LimitError):
    """An ``eps`` below the range."""


def read_eps(eps: Number) -> fmpq:
    """The exact value of an accuracy between 1e-12 and 1e-1."""
    exact = rational(eps, "eps")
    if SMALLEST_EPS <= exact <= LARGEST_EPS:
        return exact
    kind = TooAccurateError if 0 < exact < SMALLEST_EPS else InputError
    raise kind(f"eps: must be between 1e-12 and 1e-1, got {decimal(exact)}")
