"""The result of every approximating construction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from exactrelu.arithmetic import Number, fraction, rational
from exactrelu.network import Network


@dataclass(frozen=True, init=False)
class Certified:
    """A network, with a bound on its error that holds for every input."""

    source: Network
    error_bound: Fraction
    guarantee: str
    method: str
    parameters: Mapping[str, int | Fraction] = field(compare=False)

    def __init__(
        self,
        source: Network,
        error_bound: Number,
        guarantee: str,
        method: str,
        parameters: Mapping[str, int | Fraction] | None = None,
    ) -> None:
        object.__setattr__(self, "source", source)
        object.__setattr__(self, "error_bound", fraction(rational(error_bound, "error_bound")))
        object.__setattr__(self, "guarantee", guarantee)
        object.__setattr__(self, "method", method)
        object.__setattr__(self, "parameters", dict(parameters or {}))

    @property
    def nodes(self) -> int:
        """The paper's N: all nodes, inputs and outputs included."""
        return self.source.nodes

    @property
    def layers(self) -> int:
        """The paper's L: the number of affine maps."""
        return self.source.depth

    def network(self) -> Network:
        """The network itself."""
        return self.source
