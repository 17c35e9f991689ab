"""Where Step units give a network values that no region describes.

At a point of a closed region, the first unit to depart from the region's affine forms can only
be a Step that is on inside the region and whose pre-activation is zero at the point. Such zeros
make up a face. The network has regions relative to that face, which have such faces in turn, and
the dimension falls each time. So each point has the value that some region, of the domain or of
one of these faces, gives it.
"""

from collections.abc import Iterator

from exactrelu.domains import Domain, Polytope
from exactrelu.network import Activation, Network

from ._region import regions


def jump_faces(network: Network, domain: Domain) -> Iterator[Polytope]:
    """Yield every such face in a domain. A network without Steps has none."""
    return _faces(network, domain, set()) if network.has_steps else iter(())


def _faces(network: Network, domain: Domain, seen: set[object]) -> Iterator[Polytope]:
    for region in regions(network, domain):
        normals, offsets = zip(*region.inequalities, ((0,) * network.inputs, 0), strict=True)
        inside = network.trace(region.interior_point)
        for index, (layer, values) in enumerate(zip(network.hidden, inside, strict=False)):
            on = [i for i, z in enumerate(values) if z > 0 and layer.units[i] == Activation.STEP]
            if not on:
                continue
            affine = region.pre_activations(index)
            at_vertices = [affine(vertex) for vertex in region.vertices]
            for unit in on:
                pairs = zip(region.vertices, at_vertices, strict=True)
                vertices = frozenset(vertex for vertex, z in pairs if z[unit] == 0)
                bias = affine.biases[unit]
                rays = frozenset(ray for ray in region.rays if affine(ray)[unit] == bias)
                if vertices and (vertices, rays) not in seen:
                    seen.add((vertices, rays))
                    face = Polytope([*normals, affine.weights[unit]], [*offsets, -bias])
                    yield face
                    yield from _faces(network, face, seen)
