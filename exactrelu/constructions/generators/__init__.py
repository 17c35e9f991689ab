"""Small networks that turn one kind of noise into another, with certified errors."""

from ._elementary import normalised_sum, shallow_normal

__all__ = ["normalised_sum", "shallow_normal"]
