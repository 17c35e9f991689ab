"""Time reading ONNX models of the sizes that people verify, in CPU seconds."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

import exactrelu as er
from benchmarks.harness import best, run, timed
from benchmarks.networks import random_layers

RNG = np.random.default_rng(0)


def weights(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def dense(*widths):
    steps = []
    for matrix, biases in random_layers(widths):
        steps += [("Gemm", [matrix.T, biases], {}), ("Relu", [], {})]
    return steps[:-1]


def convolution(inputs, outputs):
    return [
        ("Conv", [weights(outputs, inputs, 5, 5)], {"pads": [2] * 4}),
        ("Relu", [], {}),
        ("MaxPool", [], {"kernel_shape": [2, 2], "strides": [2, 2]}),
    ]


def model(shape, steps):
    nodes, tensors = [], []
    for i, (operator, arrays, attributes) in enumerate(steps):
        own = [numpy_helper.from_array(array, f"w{i}_{j}") for j, array in enumerate(arrays)]
        inputs = [f"x{i}", *(tensor.name for tensor in own)]
        nodes.append(helper.make_node(operator, inputs, [f"x{i + 1}"], **attributes))
        tensors += own
    first = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, shape)
    last = helper.make_tensor_value_info(f"x{len(steps)}", onnx.TensorProto.FLOAT, None)
    return helper.make_model(helper.make_graph(nodes, "benchmark", [first], [last], tensors))


def rows(options):
    normalise = [("Sub", [weights(784)], {}), ("Div", [weights(784)], {})]
    pooled = [*convolution(1, 8), *convolution(8, 16), ("Flatten", [], {}), *dense(784, 10)]
    cases = [
        ("5-50×6-5", model([1, 5], dense(5, *[50] * 6, 5)), 0.05),
        ("784-50-50-10", model([1, 784], dense(784, 50, 50, 10)), 0.1),
        ("784-1024-1024-10", model([1, 784], dense(784, 1024, 1024, 10)), 0.5),
        ("784-256-10, normalised", model([1, 784], normalise + dense(784, 256, 10)), 1),
        ("28×28, two pooled convolutions", model([1, 1, 28, 28], pooled), 2),
    ]
    for name, case, target in cases:
        onnx.save(case, "model.onnx")
        nodes = er.load("model.onnx").nodes
        yield timed(f"load {name}: {nodes:,} nodes", best(er.load, "model.onnx"), target)


if __name__ == "__main__":
    run(rows, __doc__)
