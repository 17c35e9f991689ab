import os
import subprocess
import sys

import pytest

import exactrelu as er
from exactrelu import limits

X = "(declare-const X_0 Real)"


def layer(text):
    return f'{{"layers": [{{{text}}}]}}'


DEMANDING = {
    "exponent.json": layer('"weights": [[1e999999999]]'),
    "digits.json": layer(f'"weights": [[{"7" * 1_000_001}]]'),
    "exponents.json": layer(f'"weights": [[{",".join(f"{i}e99999" for i in range(10**5))}]]'),
    "repeats.json": layer(f'"weights": [[{",".join(["1e99999"] * 10**5)}]]'),
    "sparse.json": layer('"inputs": 1000000000000, "weights": [{"0": 1}]'),
    "nested.json": "[" * 200_000,
    "nodes.nnet": "2,1,1,1\n1,1000000000000,1\n",
    "weights.nnet": "3,1,1,1\n1,1000000,1000000,1\n",
    "nested.vnnlib": "(" * 200_000,
    "cases.vnnlib": X + "(assert (or (<= X_0 0) (>= X_0 1)))" * 60,
    "product.vnnlib": X + f"(assert (<= X_0 (* {'1e9999 ' * 1000})))",
    "tensor.vnnlib": "(declare-network f (declare-input X Real [99999999, 99999999]))",
}

CAPPED = """if True:
    import resource, sys
    import exactrelu as er
    load, load_domain = er.load, er.load_domain
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
    for path in sys.argv[1:]:
        try:
            (load_domain if path.endswith("vnnlib") else load)(path)
        except er.LimitError as error:
            print(error)"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_refusals_under_a_cap_on_memory_and_time(write):
    paths = [write(name, text) for name, text in DEMANDING.items()]
    paths.append(write("large.json", ""))
    os.truncate(paths[-1], limits.FILE_BYTES + 1)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    refusals = done.stdout.splitlines()
    assert [line.partition(": ")[0] for line in refusals] == list(map(str, paths))
    assert all("; " in line for line in refusals), "each names the way out"


@pytest.mark.parametrize("limit", ["DIGITS", "FILE_BYTES", "NODES", "WEIGHTS"])
def test_what_could_not_be_loaded_is_not_saved(limit, monkeypatch, write):
    network = er.Network([([[123456] * 6], [0])])
    path = write("n.json", "old")
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(er.LimitError, match=r"n\.json: "):
        er.save(network, path)
    assert path.read_text() == "old"
