"""The node cases of the `onnx` package: each is right, or is refused by name."""

from dataclasses import replace

import onnx
import onnxruntime
import pytest

from onnx_cases import all_nodes, check_case, plain_cases

UNSUPPORTED = {
    "Adagrad", "Adam", "ArrayFeatureExtractor", "Bernoulli", "Binarizer", "Col2Im",
    "DeformConv", "DequantizePacked", "Det", "FlexAttention", "ImageDecoder", "MelWeightMatrix",
    "Momentum", "OptionalGetElement", "OptionalHasElement", "Pack",
    "RandomUniformLike", "RoiAlign", "TfIdfVectorizer", "TreeEnsemble", "Unique", "Unpack",
}  # fmt: skip

REFUSED = {
    f"test_training_dropout{variant}": "Dropout: training mode is random"
    for variant in ("", "_default", "_default_mask", "_mask")
} | {
    "test_scan_sum": "Scan of opset 8",
    "test_scatter_elements_mean_integer": "the mean of 64-bit integers",
    "test_scatternd_mean_integer": "the mean of 64-bit integers",
}
"""The cases of supported ops that are refused, with a part of the message."""

NEAR = {
    # The stored answer is 1.9e-7 where the true one is 0.
    "test_dft_inverse": 2e-7,
    "test_dft_inverse_opset19": 2e-7,
    # 1 + tanh cancels, and leaves the last bits of tanh.
    "test_geglu_tanh": 5e-7,
    "test_geglu_tanh_expanded": 5e-7,
    # Two steps of f16.
    "test_attention_4d_causal_fp16_expanded": 5e-4,
}
"""The cases that miss the package's tolerance, with the absolute error that they are held to."""

DISPUTED = {"test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"}
"""The cases that ONNX Runtime answers otherwise. Ingot is held to its answer."""


def with_exceptions(case):
    if case.name in DISPUTED:
        model = onnx.helper.make_model(
            case.model.graph, ir_version=10, opset_imports=[onnx.helper.make_opsetid("", 22)]
        )
        inputs = case.data_sets[0][0]
        feeds = {port.name: x for port, x in zip(model.graph.input, inputs, strict=True)}
        answers = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
        return replace(case, data_sets=[(inputs, answers)])
    return replace(case, atol=NEAR.get(case.name, case.atol))


def expected_refusal(case) -> str | None:
    missing = UNSUPPORTED.intersection(node.op_type for node in all_nodes(case.model.graph))
    return min(missing) if missing else REFUSED.get(case.name)


def check_all(cases, folder) -> None:
    problems = []
    for case in cases:
        try:
            message, expected = check_case(with_exceptions(case), folder), expected_refusal(case)
        except (AssertionError, RuntimeError) as error:
            problems.append(f"{case.name}: {error}")
            continue
        if (message is None) != (expected is None) or (message and expected not in message):
            problems.append(f"{case.name}: expected the refusal {expected}, found {message}")
    assert not problems, "\n".join(problems)


def test_nine_in_ten_are_supported():
    cases = plain_cases()
    assert len(cases) > 1900
    supported = sum(expected_refusal(case) is None for case in cases)
    assert supported - len(NEAR) - len(DISPUTED) >= 0.9 * len(cases)


def test_one_case_of_every_fourth_op(tmp_path):
    single = [case for case in plain_cases() if len(case.model.graph.node) == 1]
    last = {case.model.graph.node[0].op_type: case for case in single}
    assert len(last) > 180
    check_all(list(last.values())[::4], tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("part", range(8))
def test_every_case(tmp_path, part):
    check_all(plain_cases()[part::8], tmp_path)
