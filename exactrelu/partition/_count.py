"""Counting activation regions."""

from collections.abc import Callable
from dataclasses import dataclass

from exactrelu.domains import Box, Domain, Polytope, Space
from exactrelu.network import Network

from ._kernel.layout import COUNT
from ._problem import pose
from ._search import Search


@dataclass(frozen=True)
class Count:
    """How many activation regions a network has on a domain."""

    regions: int
    per_layer: tuple[int, ...]
    domain: Box | Polytope | Space


def count(
    network: Network,
    domain: Domain | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Count:
    """Count activation regions, in all and after each hidden layer."""
    network, domain = network.on(domain)
    search = Search(pose(network, domain), COUNT)
    while not search.is_finished:
        search.advance()
    counts = search.counts
    counts += counts[-1:] * network.depth
    return Count(counts[-1], tuple(counts[: network.depth - 1]), domain)


def count_regions(
    network: Network, domain: Domain | None = None, *, workers: int | None = None
) -> int:
    """The number of activation regions."""
    return count(network, domain, workers=workers).regions
