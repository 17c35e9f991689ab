from pathlib import Path

import pytest


@pytest.fixture
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture
def write(tmp_path):
    """Put text or bytes in a file of this name, and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
