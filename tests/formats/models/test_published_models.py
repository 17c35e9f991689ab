import io
import zipfile
from fractions import Fraction

import pytest

import exactrelu as er
from exactrelu.formats import models

P3 = [
    ("-0.30353115613746867", "-0.29855281193475053"),
    ("-0.009549296585513092", "0.009549296585513092"),
    ("0.4933803235848431", "0.49999989597792077"),
    ("0.3", "0.5"),
    ("0.3", "0.5"),
]
P4 = [
    *P3[:2],
    (0, 0),
    ("0.3181818181818182", "0.5"),
    ("0.08333333333333333", "0.16666666666666666"),
]
P1 = [
    ("0.6", "0.6798577687061284"),
    *[("-0.49999989597792077", "0.49999989597792077")] * 2,
    ("0.45", "0.5"),
    ("-0.5", "-0.45"),
]


@pytest.mark.parametrize(
    "name",
    [
        *("acasxu_1_1", "acasxu_1_4", "acasxu_2_8", "acasxu_5_7", "nnet_testnetwork2", "sine_1d"),
        *("mnist8_cntk", "mnist_3_50", "mnist_conv_small", "mnist_logsoftmax"),
    ],
)
def test_agrees_with_onnxruntime(shared, name, agrees_with_runtime):
    path = shared / "networks" / f"{name}.onnx"
    agrees_with_runtime(models.read_onnx(path), str(path), points=2)


@pytest.mark.parametrize(
    ("name", "box", "per_layer"),
    [
        ("sine_1d", [(0, "6.28")], [8, 13]),
        ("acasxu_5_7", P3, [4, 19, 55, 88, 88, 88]),
        ("acasxu_1_4", P4, [5, 35, 63, 246, 681, 1184]),
        ("acasxu_1_1", P4, [11, 57, 177, 1307, 4797, 19143]),
        ("acasxu_1_1", P1, [149, 1113, 8420, 18666, 31049, 39835]),
        ("acasxu_1_1", P3, [39, 103, 499, 2918, 8010, 71930]),
    ],
)
def test_known_count(shared, name, box, per_layer):
    pytest.importorskip("onnx")
    network = models.read_onnx(shared / "networks" / f"{name}.onnx")
    assert list(er.count(network, er.Box(box), workers=1).per_layer) == per_layer


def test_keras_archive_is_its_stored_model(shared):
    h5py = pytest.importorskip("h5py")
    path = shared / "networks" / "omlt_131_relu.keras"
    with zipfile.ZipFile(path) as archive:
        file = h5py.File(io.BytesIO(archive.read("model.weights.h5")))
    w1, b1, w2, (b2,) = (
        [Fraction(float(value)) for value in file[f"layers/{layer}/vars/{i}"][...].flat]
        for layer in ("dense", "dense_1")
        for i in (0, 1)
    )
    network = models.read_keras(path)
    for x in (-5, Fraction(-1, 3), 0, Fraction(1, 7), 4):
        hidden = [max(w * x + b, 0) for w, b in zip(w1, b1, strict=True)]
        assert network(x) == (sum(w * h for w, h in zip(w2, hidden, strict=True)) + b2,)
