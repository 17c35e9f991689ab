"""Reading Keras models: the ``.keras`` archive and the older single HDF5 file."""

import io
import json
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self, TypeAlias

import h5py

from exactrelu import limits
from exactrelu.errors import InputError
from exactrelu.network import Network

from ._keras_layers import LAYERS, Call
from ._lowering import Lowering
from ._refusals import check_entries, check_unpacked, located, parsing, printable, quoted
from ._tensors import Tensor, exact, from_bfloat16, stored

_MODELS = ("Sequential", "Functional", "Model")
_BUILT_IN_MODULES = ("keras", "tf_keras", "tensorflow")
_OPERATIONS = ("Add", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract")
"""The members of ``keras.ops`` that mean the same as the layer of that name."""


def read_keras(path: str | os.PathLike[str]) -> Network:
    """Read a Sequential or Functional Keras model exactly, without running Keras or the file.

    Inputs and outputs are flattened in row-major order, so images are channels-last by default.

    Raises
    ------
    InputError
        If the file is damaged, or a layer is not piecewise affine. The message names the layer.
    """
    with parsing("a Keras model"):
        archive = not h5py.is_hdf5(path)
        text, source = _unpack(path) if archive else (None, path)
        file = h5py.File(source, "r")
    with file:
        with parsing("a Keras model"):
            if not archive and "model_config" not in file.attrs:
                raise InputError("holds no architecture; save the whole model with model.save()")
            model = json.loads(text or file.attrs["model_config"], parse_float=Decimal)
            datasets = _datasets(file)
        lowering = Lowering()
        weights = _Archived(datasets, "") if archive else _Legacy(datasets, file, None)
        with located("model"):
            if model["class_name"] not in _MODELS:
                raise InputError(
                    f"{quoted(model['class_name'])} is defined by Python code, which is never "
                    "run; export it to ONNX"
                )
            outputs = _run(lowering, model, weights, None)
    return lowering.network(outputs)


def _unpack(path: str | os.PathLike[str]) -> tuple[bytes, io.BytesIO]:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        return archive.read("config.json"), io.BytesIO(archive.read("model.weights.h5"))


def _datasets(file: h5py.File) -> dict[str, h5py.Dataset]:
    """Find the tensors that the file itself holds; links to other files are not followed."""
    found = {}

    def visit(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            if item.external or item.is_virtual:
                raise InputError(f"tensor {quoted(name)}: refers to another file")
            # Some versions wrote backslashes on Windows.
            found[name.replace("\\", "/")] = item

    file.visititems(visit)
    return found


def _read(datasets: dict[str, h5py.Dataset], name: str) -> Tensor:
    dataset = datasets[name]
    with parsing("a whole tensor"):
        check_entries(dataset.shape, limits.WEIGHTS)
        check_unpacked(dataset.nbytes)
        array = dataset[...]
        if dataset.attrs.get("dtype") == "bfloat16":
            array = from_bfloat16(array)
    return stored(array, name)


@dataclass(frozen=True)
class _Archived:
    """Weights in an archive, filed by each layer's class and its rank among that class."""

    datasets: dict[str, h5py.Dataset]
    folder: str

    def children(self, layers: Sequence[Any]) -> Iterator[Self]:
        seen: Counter[str] = Counter()
        for layer in layers:
            words = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", layer["class_name"])
            name = words.lower() + (f"_{seen[words]}" if seen[words] else "")
            seen[words] += 1
            yield replace(self, folder=f"{self.folder}layers/{name}/")

    def read(self) -> list[Tensor]:
        count = sum(name.startswith(f"{self.folder}vars/") for name in self.datasets)
        return [_read(self.datasets, f"{self.folder}vars/{i}") for i in range(count)]


@dataclass(frozen=True)
class _Legacy:
    """Weights in an HDF5 model, filed by outermost layer and listed in order in an attribute."""

    datasets: dict[str, h5py.Dataset]
    file: h5py.File
    group: str | None
    inner: str | None = None

    def children(self, layers: Sequence[Any]) -> Iterator[Self]:
        for layer in layers:
            name = _name(layer)
            yield replace(self, inner=name) if self.group else replace(self, group=name)

    def read(self) -> list[Tensor]:
        folder = f"model_weights/{self.group}"
        if not any(name.startswith(f"{folder}/") for name in self.datasets):
            return []
        with parsing("a Keras model"):
            listed = self.file[folder].attrs["weight_names"]
        names = [name.decode() if isinstance(name, bytes) else name for name in listed]
        own = (name for name in names if self.inner in (None, *name.split("/")[-2:-1]))
        return [_read(self.datasets, f"{folder}/{name}") for name in own]


_Weights: TypeAlias = _Archived | _Legacy


def _run(
    lowering: Lowering, model: Any, weights: _Weights, inputs: list[Tensor] | None
) -> list[Tensor]:
    """Apply a model to its inputs, which the outermost model creates."""
    config = model["config"]
    # The oldest Sequential models are a bare list of layers.
    config = {"layers": config} if isinstance(config, list) else config
    children: Iterator[_Weights] = weights.children(config["layers"])
    layers = list(zip(config["layers"], children, strict=True))
    if model["class_name"] != "Sequential":
        return _run_graph(lowering, config, layers, inputs)
    values = inputs or [_input(lowering, layers[0][0], config.get("build_input_shape"))]
    for layer, own in layers:
        values = _apply(lowering, layer, own, values)
    return values


def _run_graph(
    lowering: Lowering,
    config: Any,
    layers: list[tuple[Any, _Weights]],
    inputs: list[Tensor] | None,
) -> list[Tensor]:
    by_name = {layer["name"]: layer for layer, _ in layers}
    names = [name for name, _, _ in _references(config["input_layers"])]
    inputs = inputs or [_input(lowering, by_name[name], None) for name in names]
    values = {(name, 0): [x] for name, x in zip(names, inputs, strict=True)}

    def key(name: str, call: int) -> tuple[str, int]:
        # Versions disagree on whether a nested model's calls are numbered from 0 or from 1.
        nested, calls = by_name[name]["class_name"] in _MODELS, by_name[name]["inbound_nodes"]
        if nested and len(calls) > 1:
            raise InputError(f"the nested model {quoted(name)} is used twice; export to ONNX")
        return name, 0 if nested else call

    def value(source: Any) -> Tensor:
        if isinstance(source, tuple):
            return values[key(*source[:2])][source[2]]
        return exact(source)

    waiting = [
        (layer, own, call, _arguments(node))
        for layer, own in layers
        for call, node in enumerate(layer["inbound_nodes"])
    ]
    while waiting:
        blocked = []
        for layer, own, call, sources in waiting:
            if all(key(*s[:2]) in values for s in sources if isinstance(s, tuple)):
                values[layer["name"], call] = _apply(lowering, layer, own, [*map(value, sources)])
            else:
                blocked.append((layer, own, call, sources))
        if len(blocked) == len(waiting):
            raise InputError(f"layer {quoted(blocked[0][0]['name'])}: its input is never computed")
        waiting = blocked
    return [value(source) for source in _references(config["output_layers"])]


def _references(item: Any) -> list[tuple[str, int, int]]:
    """Find each ``[layer, call, output]`` in nested lists and dictionaries."""
    match item:
        case [str(name), int(call), int(output), *_]:
            return [(name, call, output)]
        case {"class_name": "__keras_tensor__", "config": {"keras_history": history}}:
            return _references(history)
        case list() | dict():
            parts = item.values() if isinstance(item, dict) else item
            return [reference for part in parts for reference in _references(part)]
    return []


def _arguments(node: Any) -> list[Any]:
    """List what one call of a layer is given: references to other calls, and plain numbers."""
    if not isinstance(node, dict):
        node = {"args": [node], "kwargs": next((n[3] for n in node[:1] if n[3:4]), {})}
    if isinstance(node["kwargs"], dict) and node["kwargs"].get("training"):
        raise InputError("a layer is called with training=True, so its output is not fixed")
    return [source for argument in node["args"] for source in _references(argument) or [argument]]


def _name(layer: Any) -> str:
    return str(layer.get("name") or layer["config"]["name"])


def _input(lowering: Lowering, layer: Any, built: Any) -> Tensor:
    config = layer["config"]
    shape = config.get("batch_shape") or config.get("batch_input_shape") or built
    if isinstance(shape, dict):
        shape = shape.get("config", {}).get("value") or shape["items"]
    if not shape or None in shape[1:]:
        raise InputError("its input has no fixed shape; build the model with one, and save again")
    return lowering.input([1, *shape[1:]])


def _apply(lowering: Lowering, layer: Any, weights: _Weights, inputs: list[Tensor]) -> list[Tensor]:
    kind = layer["class_name"]
    place = f"layer {quoted(_name(layer))} ({printable(kind)})"
    with located(place):
        package, *modules = (layer.get("module") or "keras").split(".")
        if kind == "Lambda" or package not in _BUILT_IN_MODULES:
            raise InputError("is defined by Python code, which is never run; export to ONNX")
        if kind in _MODELS:
            return _run(lowering, layer, weights, inputs)
        if kind not in (_OPERATIONS if "ops" in modules else LAYERS):
            raise InputError("is not among the supported piecewise affine layers")
        call = Call(lowering, kind, place, layer["config"], weights.read())
        output = LAYERS[kind](call, *inputs)
        if call.weights:
            raise InputError("has more weights than its kind uses; is it quantised?")
        return [output]
