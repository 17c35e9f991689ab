import json
from fractions import Fraction

import pytest

import exactrelu as er
from exactrelu.cli import main
from exactrelu.constructions import build


@pytest.fixture
def run(capsys):
    def run(name, path, *options, eps="1e-3"):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(["build", name, "--set", f"eps={eps}", "-o", str(path), *options])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "eps", "method", "exact"),
    [
        ("normal-quantile", "1e-3", "shallow", False),
        ("normal-to-uniform", "1e-3", "fold", False),
        ("normal-cdf", "0.07", "clenshaw", True),
    ],
)
def test_a_file_that_rounds_the_weights_gets_no_bound(run, tmp_path, name, eps, method, exact):
    pytest.importorskip("onnx")
    path, built = tmp_path / "net.onnx", build(name, eps=eps, method=method)
    text = run(name, path, "--set", f"method={method}", eps=eps)
    report = json.loads(run(name, path, "--set", f"method={method}", "--json", eps=eps))

    assert (er.load(path).layers == built.network().layers) == exact
    assert (report["rounding"] == "0") == ("at most" in text) == exact
    assert (report["error_bound"] is None) == ("not certified" in text) == (not exact)


def test_an_exact_file_gets_the_bound_rounded_upwards(run, tmp_path):
    path, built = tmp_path / "net.json", build("normal-to-uniform", eps="1e-3")
    printed = run("normal-to-uniform", path).partition("at most ")[2].split()[0]
    report = json.loads(run("normal-to-uniform", path, "--json"))

    built.check(er.load(path))
    assert Fraction(report["error_bound"]) == built.error_bound <= Fraction(printed)
