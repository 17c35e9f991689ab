"""Writing a report into a folder that may hold other files.

Each file ends in a comment with a digest of its name and contents. Only a file whose digest
still fits is ever replaced, so a user's own files, and their edits to ours, are safe.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from exactrelu.errors import InputError
from exactrelu.formats import atomic_write, located


def reserve(folder: Path, names: Iterable[str]) -> None:
    """Make the folder, and refuse it if writing one of these files would lose anything."""
    with located(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError("is a file; a report needs a folder")
        folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        path = folder / name
        with located(path):
            if path.exists() and not (path.is_file() and _is_sealed(name, path.read_bytes())):
                raise InputError(
                    "was edited or is not part of a report; move it, or choose another folder"
                )


def write(folder: Path, files: Mapping[str, str]) -> None:
    """Write HTML and SVG files in the order given, once it is known that nothing is in the way."""
    reserve(folder, files)
    for parent in {(folder / name).parent for name in files}:
        reserve(parent, ())
    for name, text in files.items():
        body = text.encode()
        with atomic_write(folder / name) as file:
            file.write(body + _seal(name, body))


def _seal(name: str, body: bytes) -> bytes:
    return f"<!-- exactrelu report {sha256(name.encode() + body).hexdigest()} -->".encode()


def _is_sealed(name: str, contents: bytes) -> bool:
    body = contents[: -len(_seal(name, b""))]
    return contents == body + _seal(name, body)
