import pytest

import exactrelu as er
from exactrelu.cli import main


@pytest.mark.parametrize("victim", ["net.json", "box.json"])
@pytest.mark.parametrize(
    "command", ["count --certificate", "count --checkpoint", "graph -o", "regions --format csv -o"]
)
def test_an_output_never_replaces_an_input(command, victim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    er.save(er.constructions.tent(2), "net.json")
    (tmp_path / "box.json").write_text('{"box": [[0, 1]]}')
    before = (tmp_path / victim).read_bytes()
    with pytest.raises(SystemExit) as stop:
        main([*command.split(), str(tmp_path / victim), "net.json", "--domain", "box.json"])
    assert stop.value.code == 2
    assert (tmp_path / victim).read_bytes() == before
