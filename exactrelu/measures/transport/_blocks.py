"""Groups of outputs that share no input, and so are independent under uniform noise."""

from functools import reduce
from operator import or_

from exactrelu.arithmetic import AffineMap
from exactrelu.network import Layer, Network


def independent_blocks(network: Network) -> list[Network]:
    """Split a network into networks on disjoint inputs that together give all its outputs."""
    network.require_values()
    if network.inputs == 1:
        return [network]
    # Bit i of a unit's mask says that a path of nonzero weights leads to it from input i.
    masks = [1 << i for i in range(network.inputs)]
    for layer in network.layers:
        masks = [reduce(or_, (masks[j] for j in row), 0) for row in layer.affine.rows]
    groups: dict[int, list[int]] = {}
    for output, mask in enumerate(masks):
        joined = [other for other in groups if other & mask or other == mask]
        outputs = [member for other in joined for member in groups.pop(other)]
        groups[reduce(or_, joined, mask)] = [*outputs, output]
    return [_restricted(network, sorted(outputs)) for outputs in groups.values()]


def _restricted(network: Network, outputs: list[int]) -> Network:
    """Keep only the units and inputs that ``outputs`` depend on."""
    layers, kept = [], outputs
    for layer in reversed(network.layers):
        rows, offsets = layer.affine.rows, layer.affine.offsets
        sources = sorted({j for i in kept for j in rows[i]})
        place = {j: position for position, j in enumerate(sources)}
        affine = AffineMap.sparse(
            ({place[j]: weight for j, weight in rows[i].items()} for i in kept),
            [offsets[i] for i in kept],
            max(len(sources), 1),
        )
        layers.append(Layer(affine, bytes(layer.units[i] for i in kept)))
        if not sources:
            break
        kept = sources
    return Network(layers[::-1])
