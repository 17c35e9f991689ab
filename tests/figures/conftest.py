import matplotlib as mpl
import pytest

mpl.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    from matplotlib import pyplot

    yield
    pyplot.close("all")


@pytest.fixture
def part():
    """Find the one artist with a given id."""

    def find(ax, gid):
        (artist,) = ax.findobj(lambda artist: artist.get_gid() == gid)
        return artist

    return find
