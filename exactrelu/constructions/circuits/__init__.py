"""Circuits of gadgets, whose error is certified from their weights."""

from ._certified import Certified
from ._circuit import Circuit, Wire
from ._functions import polynomial, powers, taylor
from ._gadget import CertificateError
from ._normal import box_muller, normal_cdf, normal_quantile, normal_to_uniform, uniform_to_normal
from ._steps import Ramped, bad_share, remove_steps, replace_steps

__all__ = [
    "CertificateError",
    "Certified",
    "Circuit",
    "Ramped",
    "Wire",
    "bad_share",
    "box_muller",
    "normal_cdf",
    "normal_quantile",
    "normal_to_uniform",
    "polynomial",
    "powers",
    "remove_steps",
    "replace_steps",
    "taylor",
    "uniform_to_normal",
]
