"""The regions on the faces where Step units jump, and points to try in a region."""

from collections.abc import Iterator

from exactrelu.domains import Domain
from exactrelu.network import Network

from .._jumps import jump_faces
from .._region import Point, Region, regions


def face_regions(network: Network, domain: Domain) -> Iterator[Region]:
    """Yield the regions of each of the `jump_faces`."""
    for face in jump_faces(network, domain):
        yield from regions(network, face)


def probes(region: Region) -> Iterator[Point]:
    """Yield points strictly inside a region whose values determine an affine map on it."""
    centre = region.interior_point
    yield centre
    for vertex in region.vertices:
        yield tuple((c + v) / 2 for c, v in zip(centre, vertex, strict=True))
    for ray in region.rays:
        yield tuple(c + r for c, r in zip(centre, ray, strict=True))
