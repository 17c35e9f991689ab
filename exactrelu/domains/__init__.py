"""The sets of inputs on which a network is studied."""

from typing import TypeAlias

from ._box import Box, BoxUnion
from ._polytope import Polytope, Space
from ._slice import Slice

Domain: TypeAlias = Box | Polytope | Space | Slice

__all__ = ["Box", "BoxUnion", "Domain", "Polytope", "Slice", "Space"]
