"""Exact rationals in and out, exact affine maps, and enclosures of real numbers."""

from ._affine import AffineMap, Row
from ._enclosure import Enclosure, at_most, enclose, precisions
from ._normal import normal_cdf, normal_cdf_integral, normal_density
from ._rational import (
    Number,
    exact_text,
    fraction,
    fractions,
    listed,
    rational,
    rationals,
    readable_text,
)
from ._sorting import sorted_exactly

__all__ = [
    "AffineMap",
    "Enclosure",
    "Number",
    "Row",
    "at_most",
    "enclose",
    "exact_text",
    "fraction",
    "fractions",
    "listed",
    "normal_cdf",
    "normal_cdf_integral",
    "normal_density",
    "precisions",
    "rational",
    "rationals",
    "readable_text",
    "sorted_exactly",
]
