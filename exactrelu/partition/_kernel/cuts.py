"""Cutting a cell by one unit. Only certain signs and incidences are used here."""

from .layout import (
    COUNT,
    FACETS,
    NEGATIVE,
    NO_ROOM,
    NO_SLOT,
    ON,
    POSITIVE,
    RUNNING,
    WITHOUT,
    Cell,
    Frame,
    Workspace,
    cell_at,
)
from .machine import (
    LANES,
    Ints,
    at_least,
    compiled,
    inlined,
    ints_from,
    lowest_bit,
    popcount,
    shared_bits,
    splat,
    without_lowest_bit,
    wrapping_product,
)
from .points import (
    coordinates_of,
    copy_form,
    derive,
    filter_signs,
    interpolate,
    shift_along,
    signs_of,
)

_LOOSE = 2.0**-20
"""A radius past which a point is derived afresh before others are built on it. Speed only."""

_MANY_CORNERS = 400
"""Past this, hashing finds a slice's edges sooner than comparing all pairs."""

_SCRAMBLE = 0x1E3779B97F4A7C15
_LOW = (1 << 32) - 1


@compiled
def cut(space: Workspace, cell: Cell, frame: Frame, unit: int) -> int:
    """Replace the top cell by its two children, or leave it as it is and say what is short."""
    if cell.edge_count < 0 and not _link(space, cell):
        return NO_ROOM
    points = cell.corners + cell.edge_count + 1
    if cell.pool_top + points > space.pool_size or not _has_room(space, cell.arena_top, points, 0):
        return NO_ROOM
    space.effort += points
    sides = space.sides
    for corner in range(cell.corners):
        signs = ints_from(signs_of(space, cell.points[corner], frame), 2 * (unit >> 6))
        sides[corner] = (signs[0] >> (unit & 63) & 1) - (signs[1] >> (unit & 63) & 1)
    if cell.lines:
        for corner in range(cell.corners):
            if sides[corner] and space.line_slot[cell.points[corner]] >= 0:
                return _cut_line(space, cell, frame, unit, corner)

    slot = _free_slot(space, cell)
    if slot < 0:
        return NO_SLOT
    face = cell_at(space.cells, space.height)
    crossings = _slice(space, cell, frame, unit, slot, face)
    if space.mode == COUNT and cell.frame == space.last_frame and not cell.lines:
        # Removing a hyperplane loses as many regions as the others cut out on it (Zaslavsky).
        _decide(cell, cell, unit, WITHOUT, -1)
        cell.open_units[unit >> 6] &= ~(1 << (unit & 63))
    else:
        if not _link(space, face) or not _has_room(
            space, face.arena_top, points, face.edge_count + cell.edge_count
        ):
            return NO_ROOM
        positive = cell_at(space.cells, space.height + 1)
        negative = cell_at(space.cells, space.height + 2)
        _half(space, cell, face, crossings, 1, face.arena_top, positive)
        _half(space, cell, face, crossings, -1, positive.arena_top, negative)
        _replace(space, cell, frame, unit, slot, positive, negative)
    space.height += 1
    return RUNNING


@compiled
def move(target: Cell, source: Cell) -> None:
    target.frame, target.depth, target.birth_frame = source.frame, source.depth, source.birth_frame
    target.unit, target.side, target.slot = source.unit, source.side, source.slot
    target.open_units, target.lines = source.open_units, source.lines
    target.corners, target.points = source.corners, source.points
    target.incidence = source.incidence
    target.edge_count, target.edges = source.edge_count, source.edges
    target.arena_top, target.pool_top = source.arena_top, source.pool_top


@inlined
def _has_room(space: Workspace, top: int, corners: int, edges: int) -> bool:
    """Whether the arena holds two more cells, with a vector's worth to read past the end."""
    cell = space.words + corners * (1 + space.facet_words) + edges
    return top + 2 * cell + LANES <= space.arena_size


@inlined
def _decide(child: Cell, parent: Cell, unit: int, side: int, slot: int) -> None:
    child.frame = child.birth_frame = parent.frame
    child.depth = parent.depth + 1
    child.unit, child.side, child.slot = unit, side, slot


@inlined
def _allot(space: Workspace, child: Cell, top: int, corners: int) -> None:
    child.corners = corners
    child.open_units = ints_from(space.arena, top)
    child.points = ints_from(child.open_units, space.words)
    child.incidence = ints_from(child.points, corners)
    child.edges = ints_from(child.incidence, corners * space.facet_words)
    child.arena_top = top + space.words + corners * (1 + space.facet_words)


@inlined
def _inherit_open_units(child: Cell, parent: Cell, frame: Frame, unit: int) -> None:
    for word in range(frame.words):
        child.open_units[word] = parent.open_units[word]
    child.open_units[unit >> 6] &= ~(1 << (unit & 63))


@compiled
def _replace(
    space: Workspace, cell: Cell, frame: Frame, unit: int, slot: int, positive: Cell, negative: Cell
) -> None:
    _decide(positive, cell, unit, POSITIVE, slot)
    _decide(negative, cell, unit, NEGATIVE, slot)
    _inherit_open_units(positive, cell, frame, unit)
    _inherit_open_units(negative, cell, frame, unit)
    move(cell, positive)
    move(cell_at(space.cells, space.height), negative)


@inlined
def _free_slot(space: Workspace, cell: Cell) -> int:
    for word in range(space.facet_words):
        used = 0
        for corner in range(cell.corners):
            used |= cell.incidence[word * cell.corners + corner]
        if ~used:
            return 64 * word + lowest_bit(~used)
    return -1


@inlined
def _new_point(space: Workspace, owner: Cell, frame_index: int) -> int:
    point = owner.pool_top
    owner.pool_top += 1
    space.is_derived[point], space.line_slot[point], space.signed_to[point] = 0, -1, frame_index
    return point


@compiled
def _slice(space: Workspace, cell: Cell, frame: Frame, unit: int, slot: int, face: Cell) -> int:
    """Build the cell's slice on a unit's hyperplane, and return how many edges that crosses.

    The slice's corners are a new one on each such edge, then the old ones on the hyperplane.
    """
    sides, edges, cut_edges, points = space.sides, cell.edges, space.cut_edges, cell.points
    crossings = 0
    for index in range(cell.edge_count):
        edge = edges[index]
        cut_edges[crossings] = edge
        crossings += sides[edge >> 32] * sides[edge & _LOW] < 0
    corners = crossings
    for corner in range(cell.corners):
        corners += sides[corner] == 0
    _allot(space, face, cell.arena_top, corners)
    _decide(face, cell, unit, ON, slot)
    _inherit_open_units(face, cell, frame, unit)
    face.edge_count, face.lines, face.pool_top = -1, cell.lines, cell.pool_top

    unknown = _without_twins(space, frame, unit, face.open_units)
    slack, norm = copy_form(space, frame, unit, space.plane)
    for index in range(crossings):
        a, b = cut_edges[index] >> 32, cut_edges[index] & _LOW
        if not space.radius[points[a]] + space.radius[points[b]] < _LOOSE:
            derive(space, cell, a)
            derive(space, cell, b)
        point = face.points[index] = _new_point(space, face, cell.frame)
        interpolate(space, points[a], points[b], point, slack, norm)
        _inherit_signs(space, frame, points[a], points[b], point, unknown)
    for word in range(space.facet_words):
        old = ints_from(cell.incidence, word * cell.corners)
        new = ints_from(face.incidence, word * corners)
        bit = 1 << (slot & 63) if word == slot >> 6 else 0
        for index in range(crossings):
            new[index] = old[cut_edges[index] >> 32] & old[cut_edges[index] & _LOW] | bit
        place = crossings
        for corner in range(cell.corners if corners > crossings else 0):
            if sides[corner] == 0:
                space.face_places[corner] = place
                face.points[place], new[place] = points[corner], old[corner] | bit
                place += 1
    return crossings


@inlined
def _without_twins(space: Workspace, frame: Frame, unit: int, units: Ints) -> Ints:
    """The units that are not known to vanish with this one."""
    label = frame.twins[unit]
    if label == 0:
        return units
    for word in range(frame.words):
        space.chosen[word] = left = units[word]
        while left:
            bit = lowest_bit(left)
            left = without_lowest_bit(left)
            space.chosen[word] ^= int(frame.twins[64 * word + bit] == label) << bit
    return space.chosen


@inlined
def _inherit_signs(space: Workspace, frame: Frame, a: int, b: int, point: int, units: Ints) -> None:
    """Inside an edge, only a unit with opposite signs at the ends needs evaluating."""
    first, second = signs_of(space, a, frame), signs_of(space, b, frame)
    signs = signs_of(space, point, frame)
    for word in range(frame.words):
        positive = first[2 * word] | second[2 * word]
        negative = first[2 * word + 1] | second[2 * word + 1]
        signs[2 * word], signs[2 * word + 1] = positive & ~negative, negative & ~positive
        opposite = positive & negative & units[word]
        if opposite:
            filter_signs(space, frame, point, word, opposite)
    if space.mode == FACETS:
        for earlier in range(-frame.sign_offset, 0):
            signs[earlier] = first[earlier] | second[earlier]


@compiled
def _link(space: Workspace, cell: Cell) -> bool:
    """Find a slice's edges from its incidences, unless the arena is full.

    The ends of an edge share d − 1 facets. That is enough if either end lies on only d.
    """
    corners, incidence, words = cell.corners, cell.incidence, space.facet_words
    if corners > _MANY_CORNERS and words == 1 and _is_simple(space, cell):
        return _link_by_hashing(space, cell)
    edges = ints_from(space.arena, cell.arena_top)
    enough = splat(space.dimension - 1.0)
    count = 0
    for a in range(1, corners):
        if cell.arena_top + count + corners + LANES > space.arena_size:
            return False
        is_simple = _facet_count(space, cell, a) == space.dimension
        for start in range(0, a, LANES):
            shared = shared_bits(incidence, start, incidence[a])
            for word in range(1, words):
                row = word * corners
                shared = shared + shared_bits(incidence, row + start, incidence[row + a])
            candidates = at_least(shared, enough) & ((1 << min(a - start, LANES)) - 1)
            while candidates:
                b = start + lowest_bit(candidates)
                candidates = without_lowest_bit(candidates)
                edges[count] = a << 32 | b
                count += is_simple or _is_edge(space, cell, a, b)
    space.effort += corners * corners >> 4
    cell.edges, cell.edge_count = edges, count
    cell.arena_top += count
    return True


@inlined
def _is_simple(space: Workspace, cell: Cell) -> bool:
    most = 0
    for corner in range(cell.corners):
        most = max(most, popcount(cell.incidence[corner]))
    return most == space.dimension


@compiled
def _link_by_hashing(space: Workspace, cell: Cell) -> bool:
    """`_link` in linear time, if every corner lies on only d facets.

    Leaving out one facet of a corner names an edge, and the edge's other end has the same name.
    """
    incidence = cell.incidence
    everywhere = -1
    for corner in range(cell.corners):
        everywhere &= incidence[corner]
    most = cell.corners * (space.dimension - popcount(everywhere)) // 2
    bits = 4
    while 1 << bits < 3 * most:
        bits += 1
    if cell.arena_top + most + (1 << bits) > space.arena_size:
        return False
    edges = ints_from(space.arena, cell.arena_top)
    table = ints_from(edges, most)
    for place in range(1 << bits):
        table[place] = -1
    count = 0
    for corner in range(cell.corners):
        left = incidence[corner] & ~everywhere
        while left:
            name = incidence[corner] ^ 1 << lowest_bit(left)
            left = without_lowest_bit(left)
            place = (wrapping_product(name, _SCRAMBLE) >> (64 - bits)) & ((1 << bits) - 1)
            while table[place] >= 0 and name & ~incidence[table[place]]:
                place = (place + 1) & ((1 << bits) - 1)
            if table[place] < 0 or table[place] == corner:
                table[place] = corner
            else:
                edges[count] = corner << 32 | table[place]
                count += 1
    space.effort += count
    cell.edges, cell.edge_count = edges, count
    cell.arena_top += count
    return True


@inlined
def _facet_count(space: Workspace, cell: Cell, corner: int) -> int:
    count = 0
    for word in range(space.facet_words):
        count += popcount(cell.incidence[word * cell.corners + corner])
    return count


@compiled
def _is_edge(space: Workspace, cell: Cell, a: int, b: int) -> bool:
    """Whether no third corner lies on all the facets that a and b share."""
    if _facet_count(space, cell, b) == space.dimension:
        return True
    holders = 0
    for corner in range(cell.corners):
        missing = 0
        for word in range(space.facet_words):
            incidence = ints_from(cell.incidence, word * cell.corners)
            missing |= incidence[a] & incidence[b] & ~incidence[corner]
        holders += missing == 0
        if holders > 2:
            return False
    return True


@compiled
def _half(
    space: Workspace, cell: Cell, face: Cell, crossings: int, sign: int, top: int, half: Cell
) -> None:
    """Build one side of a cut: the face's corners, then the cell's own on that side."""
    sides, places, old_edges = space.sides, space.places, cell.edges
    corners = face.corners
    for corner in range(cell.corners):
        places[corner] = corners if sides[corner] else space.face_places[corner]
        corners += sides[corner] == sign
    _allot(space, half, top, corners)
    # Points and incidence words are consecutive rows of one table.
    for row in range(1 + space.facet_words):
        new = ints_from(half.points, row * corners)
        on_face = ints_from(face.points, row * face.corners)
        old = ints_from(cell.points, row * cell.corners)
        for corner in range(face.corners):
            new[corner] = on_face[corner]
        place = face.corners
        for corner in range(cell.corners):
            new[place] = old[corner]
            place += sides[corner] == sign

    edges = half.edges
    count = 0
    for index in range(cell.edge_count):
        a, b = old_edges[index] >> 32, old_edges[index] & _LOW
        edges[count] = places[a] << 32 | places[b]
        count += (sides[a] + sides[b]) * sign > 0
    for index in range(crossings):
        a, b = space.cut_edges[index] >> 32, space.cut_edges[index] & _LOW
        edges[count + index] = places[a if sides[a] == sign else b] << 32 | index
    count += crossings
    for index in range(face.edge_count):
        edges[count + index] = face.edges[index]
    half.edge_count = count + face.edge_count
    half.arena_top += half.edge_count
    half.lines, half.pool_top = cell.lines, face.pool_top


@compiled
def _cut_line(space: Workspace, cell: Cell, frame: Frame, unit: int, line_corner: int) -> int:
    """Cut across a line that the cell contains.

    A line is held as a ray, and a stand-in facet pins every other corner along it. The unit
    takes that facet's slot: the other corners slide onto it, and incidences and edges stay.
    """
    positive = cell_at(space.cells, space.height + 1)
    negative = cell_at(space.cells, space.height + 2)
    _allot(space, positive, cell.arena_top, cell.corners)
    _allot(space, negative, positive.arena_top, cell.corners)
    for index in range(cell.corners * (1 + space.facet_words)):
        positive.points[index] = negative.points[index] = cell.points[index]
    positive.pool_top = cell.pool_top
    line = cell.points[line_corner]
    slack, _ = copy_form(space, frame, unit, space.plane)
    for corner in range(cell.corners):
        if space.sides[corner] and corner != line_corner:
            point = _copy_point(space, positive, cell, frame, cell.points[corner], 1)
            shift_along(space, cell.points[corner], line, point, slack)
            space.line_slot[point] = space.line_slot[cell.points[corner]]
            positive.points[corner] = negative.points[corner] = point
            signs, along = signs_of(space, point, frame), signs_of(space, line, frame)
            for index in range(2 * frame.words):
                signs[index] |= along[index] | along[index ^ 1]
            signs[2 * (unit >> 6)] &= ~(1 << (unit & 63))
            signs[2 * (unit >> 6) + 1] &= ~(1 << (unit & 63))
    side = space.sides[line_corner]
    positive.points[line_corner] = _copy_point(space, positive, cell, frame, line, side)
    negative.points[line_corner] = _copy_point(space, positive, cell, frame, line, -side)
    negative.pool_top = positive.pool_top
    positive.edges = negative.edges = cell.edges
    positive.edge_count = negative.edge_count = cell.edge_count
    positive.lines = negative.lines = cell.lines - 1
    _replace(space, cell, frame, unit, space.line_slot[line], positive, negative)
    space.height += 1
    return RUNNING


@compiled
def _copy_point(
    space: Workspace, owner: Cell, cell: Cell, frame: Frame, old: int, sign: int
) -> int:
    point = _new_point(space, owner, cell.frame)
    for k in range(space.coordinate_stride):
        coordinates_of(space, point)[k] = sign * coordinates_of(space, old)[k]
    space.radius[point], space.size[point] = space.radius[old], space.size[old]
    for index in range(-frame.sign_offset, 2 * frame.words):
        signs_of(space, point, frame)[index] = signs_of(space, old, frame)[index ^ (sign < 0)]
    return point
