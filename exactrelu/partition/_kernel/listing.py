"""Finished cells, written out for Python."""

from .layout import NO_ROOM, PAUSED, RUNNING, Cell, Workspace, decision_at, frame_at
from .machine import compiled, ints_from


@compiled
def write_cell(space: Workspace, cell: Cell) -> int:
    """Append a cell to the output, or pause if that is full.

    A record is: the length of the path that it shares with the record before, its depth and its
    number of corners; (frame, unit, side, slot) for the rest of the path; each frame's pattern;
    the incidence table; and for each corner whether it is a line.
    """
    shared = space.shared_depth
    table = cell.corners * space.facet_words
    length = 3 + 4 * (cell.depth - shared) + space.sign_stride // 2 + table + cell.corners
    if space.output_top + length > space.output_size:
        return PAUSED if space.output_top else NO_ROOM
    record = ints_from(space.output, space.output_top)
    record[0], record[1], record[2] = shared, cell.depth, cell.corners
    at = 3
    for depth in range(shared, cell.depth):
        decision = decision_at(space.path, depth)
        record[at], record[at + 1] = decision.frame, decision.unit
        record[at + 2], record[at + 3] = decision.side, decision.slot
        at += 4
    for index in range(space.last_frame + 1):
        frame = frame_at(space.frames, index)
        for word in range(frame.words):
            record[at + word] = frame.pattern[word]
        at += frame.words
    for index in range(table):
        record[at + index] = cell.incidence[index]
    for corner in range(cell.corners):
        record[at + table + corner] = space.line_slot[cell.points[corner]] >= 0
    space.output_top += length
    space.shared_depth = cell.depth
    return RUNNING
