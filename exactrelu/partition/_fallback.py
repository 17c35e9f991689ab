"""Deciding exactly the signs that the kernel's filter could not."""

from itertools import pairwise

import numpy as np
from flint import fmpz, fmpz_mat

from ._exact import ExactForms, Forms, lowest_terms, solve_corner
from ._kernel.forms import FLOOR, SMALL, UNIT
from ._kernel.layout import NEGATIVE, ON
from ._kernel.machine import LANES
from ._kernel.points import EVALUATION
from ._memory import Memory

_WORN = 2.0**-36
"""The relative slack past which a frame's float forms are renewed. Speed only."""


class Fallback:
    """Reads a stuck kernel's cell, and writes back exact signs and freshly rounded values."""

    def __init__(self, memory: Memory, exact: ExactForms) -> None:
        self._memory, self._exact = memory, exact
        self._renewed: dict[int, Forms] = {}

    def settle(self) -> None:
        """Decide every sign of the top cell's frame at its undecided corner."""
        memory = self._memory
        cell = memory.cells[memory.space["height"] - 1]
        frame, corners = int(cell["frame"]), int(cell["corners"])
        corner = int(memory.space["undecided_corner"])
        table = memory.ints_at(int(cell["points"]), corners * (1 + memory.facet_words))
        point, incidence = (
            int(table[corner]),
            as_integer(table[corners + corner :: corners].tobytes()),
        )

        words = memory.ints("patterns").tobytes()
        spans = pairwise(memory.word_offsets[: frame + 1])
        forms = self._exact.along([as_integer(words[8 * a : 8 * b]) for a, b in spans])
        path = memory.path[: cell["depth"]].tolist()
        facets = {slot: (at, unit, side) for at, unit, side, slot in path if slot >= 0}
        through = [facet for slot, facet in facets.items() if incidence >> slot & 1]
        inward = (
            [-a if side == NEGATIVE else a for a in forms[at].row(unit)]
            for at, unit, side in facets.values()
            if side != ON
        )
        size = forms[0].matrix.ncols()
        rows = [forms[at].row(unit) for at, unit, _ in through]
        exact = lowest_terms(solve_corner(rows, inward, size))

        self._write_point(point, exact)
        self._write_signs(point, frame, (forms[frame].matrix * fmpz_mat(size, 1, exact)).entries())
        for at in {frame, *(at for at, _, _ in through)}:
            if self._renewed.get(at) is not forms[at] and self._is_worn(at):
                self.write_forms(at, forms[at])

    def write_forms(self, frame: int, forms: Forms) -> None:
        """Round exact forms into a frame, keeping the invariants of `_kernel/forms.py`."""
        self._renewed[frame] = forms
        width, size = forms.matrix.nrows(), forms.matrix.ncols()
        entries = [int(entry) for entry in lowest_terms([forms.one, *forms.matrix.entries()])]
        highest = max(map(abs, entries))
        is_integral = highest * size <= SMALL
        one, *rounded = entries if is_integral else [entry / highest for entry in entries]

        target = self._memory.forms(frame)
        table = np.zeros((len(target) * LANES, size + 1))
        table[:width, 1:] = np.reshape(rounded, (width, size))
        table[-2 * LANES, size] = one
        if not is_integral:
            table[:width, 0] = [any(entries[k : k + size]) for k in range(1, len(entries), size)]
            table[-2 * LANES, 0] = 1
            table[:, 0] *= UNIT * abs(table[:, 1:]).sum(axis=1) + FLOOR
        target[:, : size + 1] = table.reshape(-1, LANES, size + 1).transpose(0, 2, 1)
        record = self._memory.frames[frame]
        record["is_integral"], record["is_sharp"], record["is_raw"] = is_integral, True, True

    def _is_worn(self, frame: int) -> bool:
        slack, norm = self._memory.forms(frame)[:-1, -2:].max(axis=(0, 2)).tolist()
        return not slack <= _WORN * norm

    def _write_point(self, point: int, exact: list[fmpz]) -> None:
        memory = self._memory
        entries = [int(entry) for entry in exact]
        size = max(map(abs, entries))
        is_integral = size <= SMALL
        start = point * memory.stride
        memory.floats("coordinates")[start : start + len(entries)] = (
            entries if is_integral else [entry / size for entry in entries]
        )
        memory.floats("radius")[point] = 0 if is_integral else 2 * EVALUATION
        memory.floats("size")[point] = size if is_integral else 1
        memory.ints("is_derived")[point] = True

    def _write_signs(self, point: int, frame: int, values: list[fmpz]) -> None:
        memory = self._memory
        first, last = memory.word_offsets[frame : frame + 2]
        start = point * memory.sign_stride
        signs = memory.ints("signs")[start + 2 * first : start + 2 * last].view(np.uint64)
        for word in range(last - first):
            positive, negative = signs[2 * word : 2 * word + 2].tolist()
            undecided = positive & negative
            while undecided:
                bit = undecided & -undecided
                undecided ^= bit
                value = values[64 * word + bit.bit_length() - 1]
                positive ^= 0 if value > 0 else bit
                negative ^= 0 if value < 0 else bit
            signs[2 * word], signs[2 * word + 1] = positive, negative


def as_integer(words: bytes) -> int:
    """A bit mask from its words."""
    return int.from_bytes(words, "little")
