"""Small networks for the normal law, its functions and its generators, with certified errors."""

from ._elementary import normalised_sum, shallow_normal
from ._errors import cdf_error, dice_error, quantile_error
from ._tasks import box_muller, normal_cdf, normal_quantile, normal_to_uniform, uniform_to_normal

__all__ = [
    "box_muller",
    "cdf_error",
    "dice_error",
    "normal_cdf",
    "normal_quantile",
    "normal_to_uniform",
    "normalised_sum",
    "quantile_error",
    "shallow_normal",
    "uniform_to_normal",
]
