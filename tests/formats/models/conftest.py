import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def agrees_with_runtime():
    """Check a network against onnxruntime on a model, at random inputs."""
    runtime = pytest.importorskip("onnxruntime")
    options = runtime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    trailing = {
        None: lambda y: y,
        "Tanh": np.tanh,
        "Sigmoid": lambda y: 1 / (1 + np.exp(-y)),
        "Softmax": lambda y: np.exp(y) / np.exp(y).sum(),
        "LogSoftmax": lambda y: y - np.log(np.exp(y).sum()),
    }

    def check(network, model, points=3):
        session = runtime.InferenceSession(model, options)
        rng = np.random.default_rng(1)
        for _ in range(points):
            feed = {
                entry.name: rng.normal(
                    size=[size if isinstance(size, int) else 1 for size in entry.shape]
                ).astype("f8" if "double" in entry.type else "f4")
                for entry in session.get_inputs()
            }
            expected = np.concatenate([y.ravel() for y in session.run(None, feed)])
            point = np.concatenate([x.ravel() for x in feed.values()])
            found = trailing[network.trailing](np.array(network.before_trailing()(point), float))
            np.testing.assert_allclose(found, expected, atol=2e-5 * max(1, abs(expected).max()))

    return check
