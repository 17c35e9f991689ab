"""Sizes of networks, as a user asks for them."""

from exactrelu.arithmetic import Number, rational
from exactrelu.errors import InputError


def size(value: Number, where: str) -> int:
    """Read a count of inputs, units or layers."""
    exact = rational(value, where)
    if exact.q != 1 or exact < 1:
        raise InputError(f"{where}: must be a whole number of at least 1, got {exact}")
    return int(exact.p)
