"""Writing a figure to a file."""

import os
from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes

from exactrelu.errors import InputError
from exactrelu.formats import atomic_write

# Without dates and random ids, the same figure always gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "png": {},
    "pdf": {"CreationDate": None},
}


def file_format(path: str | os.PathLike[str]) -> str:
    """Return ``"svg"``, ``"png"`` or ``"pdf"`` for a file's name, and refuse any other."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"{Path(path).name!r}: a figure's name must end in .svg, .png or .pdf")
    return kind


def save(ax: Axes | Sequence[Axes], path: str | os.PathLike[str], *, dpi: int = 150) -> None:
    """Write the figure that holds ``ax`` as SVG, PNG or PDF, whole or not at all."""
    kind = file_format(path)
    figure = (ax if isinstance(ax, Axes) else ax[0]).figure.figure
    with (
        mpl.rc_context({"svg.hashsalt": "exactrelu", "pdf.fonttype": 42}),
        atomic_write(path) as file,
    ):
        figure.savefig(file, format=kind, dpi=dpi, bbox_inches="tight", metadata=_METADATA[kind])
