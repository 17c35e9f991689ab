"""The faces on which Step units can give a network values that no region describes.

At a point of a closed region, the first unit to depart from the region's affine forms can only
be a Step that is on inside the region and whose pre-activation is zero at the point. Such zeros
make up a face. The network has regions relative to that face, which have such faces in turn, and
the dimension falls each time. So each point has the value that some region, of the domain or of
one of these faces, gives it.
"""

from collections.abc import Iterator
from fractions import Fraction

from exactrelu.arithmetic import rationals
from exactrelu.domains import Box, Polytope, Space
from exactrelu.network import Activation, Network

from .._region import Point, Region, regions


def face_regions(network: Network, region: Region) -> Iterator[Region]:
    """Yield the regions of each such face of one region, at every level."""
    for face in _zero_faces(network, region):
        for part in regions(network, face):
            yield part
            yield from face_regions(network, part)


def step_faces(network: Network, domain: Box | Polytope | Space) -> Iterator[Polytope]:
    """Yield each such face in a domain, at every level. A network without Steps has none."""
    waiting = [domain] if network.has_steps else []
    seen = set()
    while waiting:
        for region in regions(network, waiting.pop()):
            if (shape := (frozenset(region.vertices), frozenset(region.rays))) not in seen:
                seen.add(shape)
                for face in _zero_faces(network, region):
                    waiting.append(face)
                    yield face


def probes(region: Region) -> Iterator[Point]:
    """Yield points strictly inside a region whose values determine an affine map on it."""
    centre = region.interior_point
    yield centre
    for vertex in region.vertices:
        yield tuple((c + v) / 2 for c, v in zip(centre, vertex, strict=True))
    for ray in region.rays:
        yield tuple(c + r for c, r in zip(centre, ray, strict=True))


def _zero_faces(network: Network, region: Region) -> Iterator[Polytope]:
    vertices = [rationals(vertex) for vertex in region.vertices]
    for index, (layer, pattern) in enumerate(zip(network.hidden, region.pattern, strict=True)):
        switching = (i for i, kind in enumerate(layer.units) if kind != Activation.IDENTITY)
        active = (i for i, is_on in zip(switching, pattern, strict=True) if is_on)
        if not (steps := [i for i in active if layer.units[i] == Activation.STEP]):
            continue
        forms = region.pre_activations(index)
        values = [forms.apply(vertex) for vertex in vertices]
        for unit in steps:
            if not all(row[unit] for row in values):
                yield _within(region, forms.weights[unit], -forms.biases[unit])


def _within(region: Region, normal: Point, offset: Fraction) -> Polytope:
    return Polytope(*zip(*region.inequalities, (normal, offset), strict=True))
