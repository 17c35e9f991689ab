import pytest

from exactrelu.figures.report import write_report


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A report on a few cheap statements, and the results that it shows."""
    folder = tmp_path_factory.mktemp("site")
    results = write_report(folder, ["lemma-3", "proposition-2", "Lemma 2"])
    return folder, {result.id: result for result in results}


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, {result.id: result for result in write_report(folder, workers=None)}
