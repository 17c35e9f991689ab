"""Where Step units give a network values that no region describes, and points to try there.

At a point of a closed region, the first unit to depart from the region's affine forms can only
be a Step that is on inside the region and whose pre-activation is zero at the point. Such zeros
make up a face. The network has regions relative to that face, which have such faces in turn, and
the dimension falls each time. So each point has the value that some region, of the domain or of
one of these faces, gives it.
"""

from collections.abc import Iterator

from exactrelu.domains import Domain
from exactrelu.network import Network

from .._range import _jumps
from .._region import Point, Region, regions


def face_regions(network: Network, domain: Domain) -> Iterator[Region]:
    """Yield the regions of every such face in a domain. A network without Steps has none."""
    for face in _jumps(network, domain, set()) if network.has_steps else ():
        yield from regions(network, face)


def probes(region: Region) -> Iterator[Point]:
    """Yield points strictly inside a region whose values determine an affine map on it."""
    centre = region.interior_point
    yield centre
    for vertex in region.vertices:
        yield tuple((c + v) / 2 for c, v in zip(centre, vertex, strict=True))
    for ray in region.rays:
        yield tuple(c + r for c, r in zip(centre, ray, strict=True))
