"""The node cases of the `onnx` package: each is right, or is refused by name."""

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
}
"""The cases of supported ops that are refused, with a part of the message."""


def expected_refusal(case) -> str | None:
    missing = UNSUPPORTED.intersection(node.op_type for node in all_nodes(case.model.graph))
    return min(missing) if missing else REFUSED.get(case.name)


def check_all(cases, folder) -> None:
    problems = []
    for case in cases:
        try:
            message, expected = check_case(case, folder), expected_refusal(case)
        except (AssertionError, RuntimeError) as error:
            problems.append(f"{case.name}: {error}")
            continue
        if (message is None) != (expected is None) or (message and expected not in message):
            problems.append(f"{case.name}: expected the refusal {expected}, found {message}")
    assert not problems, "\n".join(problems)


def test_nine_in_ten_are_supported():
    cases = plain_cases()
    assert len(cases) > 1900
    assert sum(expected_refusal(case) is None for case in cases) >= 0.9 * len(cases)


def test_one_case_of_every_fourth_op(tmp_path):
    single = [case for case in plain_cases() if len(case.model.graph.node) == 1]
    last = {case.model.graph.node[0].op_type: case for case in single}
    assert len(last) > 180
    check_all(list(last.values())[::4], tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("part", range(8))
def test_every_case(tmp_path, part):
    check_all(plain_cases()[part::8], tmp_path)
