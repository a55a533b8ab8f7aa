"""One script, with ONNX Runtime's module and with Ingot's."""

import numpy as np
import onnxruntime
import pytest

from onnx_models import build, save

GRAPH = """(int64[batch, ?] tokens, double[batch, 1, 1] scale)
    => (float[batch, ?, 8] vectors, double[batch, ?, 8] scaled) {
    vectors = Gather(table, tokens)
    wide = Cast<to = 11>(vectors)
    scaled = Mul(wide, scale)
}"""
FEED = {"tokens": np.array([[1, 2, 3], [9, 0, 4]]), "scale": np.array([[[2.0]], [[-1.0]]])}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return save(build(GRAPH, table=(10, 8)), tmp_path_factory.mktemp("session"))


def script(ort, model, batch):
    ort.set_default_logger_severity(2)
    options = ort.SessionOptions()
    options.intra_op_num_threads = 2
    options.inter_op_num_threads = 1
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.execution_mode = ort.ExecutionMode.ORT_SEQUENTIAL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if batch:
        options.add_free_dimension_override_by_name("batch", batch)
        options.add_free_dimension_override_by_name("of_another_model", 7)
    session = ort.InferenceSession(model, sess_options=options, providers=["CPUExecutionProvider"])
    return {
        "providers": session.get_providers(),
        "inputs": [(port.name, port.type, port.shape) for port in session.get_inputs()],
        "outputs": [(port.name, port.type, port.shape[-1]) for port in session.get_outputs()],
        "all": session.run(None, FEED),
        "chosen": session.run(["scaled", "vectors"], FEED, ort.RunOptions()),
        "lists": session.run(["vectors"], {**FEED, "tokens": [[5], [6]]}),
    }


def test_agrees_with_onnx_runtime(ingot, path):
    for model, batch in (str(path), None), (path.read_bytes(), 2):
        np.testing.assert_equal(script(ingot, model, batch), script(onnxruntime, model, batch))


def test_a_missing_provider_gives_way(ingot, path):
    providers = [("CoreMLExecutionProvider", {"ModelFormat": "MLProgram"}), "CPUExecutionProvider"]
    with pytest.warns(UserWarning, match="CoreMLExecutionProvider"):
        session = ingot.InferenceSession(path, providers=providers)
    assert session.get_providers() == ["CPUExecutionProvider"]


def test_errors(ingot, path):
    session = ingot.InferenceSession(path)
    with pytest.raises(ValueError, match="no output 'logits'; the model's outputs are 'vectors', "):
        session.run(["logits"], FEED)
    with pytest.raises(ValueError, match="no value for 'scale'"):
        session.run(None, {"tokens": FEED["tokens"]})
    with pytest.raises(ingot.RunError, match="an index is out of range; batch=2"):
        session.run(None, {**FEED, "tokens": [[1], [10]]})
