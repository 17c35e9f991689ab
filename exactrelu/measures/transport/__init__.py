"""Wasserstein distances in several dimensions, with Euclidean cost.

Floating-point solvers propose plans and potentials. Every bound that is returned was
computed from them in integers or balls, so a poor proposal costs width, never truth.
"""

from ._boxes import box_coupling, box_masses
from ._cube import cube_distance
from ._discrete import discrete_distance
from ._range import range_distance

__all__ = ["box_coupling", "box_masses", "cube_distance", "discrete_distance", "range_distance"]
