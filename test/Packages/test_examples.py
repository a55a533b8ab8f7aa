"""Runs the commands of docs/examples/README.md, with Ingot installed from the wheel."""

import re
import shutil

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from devtools.locations import DATA, ROOT

EXAMPLES = ROOT / "docs/examples"
PYTHON, SERVICE, BOARD = re.findall(r"```sh\n(.*?)```", (EXAMPLES / "README.md").read_text(), re.S)


@pytest.fixture(scope="module")
def shell(new_environment, wheel, tmp_path_factory):
    """Returns the lines that a script prints in a copy of the examples."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("copy") / "examples")
    run = new_environment(wheel)
    return lambda script, **variables: run(script, folder, **variables).splitlines()


def embed(reference, tokens):
    ids = np.array([tokens])
    feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = reference.run(None, feed)[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


def test_python(shell, reference):
    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    first, *others = (
        embed(reference, tokenizer.encode(sentence).ids)
        for sentence in re.findall('"(.*?)"', PYTHON)
    )
    printed = [float(line.split()[0]) for line in shell(PYTHON)[-len(others) :]]
    np.testing.assert_allclose(printed, np.array(others) @ first, atol=1e-3)


def test_service(shell, minilm, reference):
    tokens = [int(word) for word in re.search(r"echo ([0-9 ]+)", SERVICE)[1].split()]
    printed = np.array(shell(SERVICE, MINILM=minilm)[-1].split(), float)
    np.testing.assert_allclose(printed, embed(reference, tokens), atol=1e-5)

    script = "(echo 101 99999; seq -s ' ' 257; echo; echo 101 102) | build/embeddings/embed"
    assert [line.startswith("error: ") for line in shell(script)] == [True, True, True, False]


def test_board(shell, tmp_path):
    model = DATA / "models/mlperf-tiny/resnet8_int8.tflite"
    if not model.exists():
        pytest.skip(f"{model} is missing")
    pixels = np.add.outer(np.arange(32) * 5, np.arange(96)).astype(np.uint8).reshape(1, 32, 32, 3)
    pixels.tofile(tmp_path / "image")
    best, score = shell(BOARD, RESNET=model, IMAGE=tmp_path / "image")[-1].split()

    oracle = Interpreter(str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    oracle.allocate_tensors()
    (given,), (result,) = oracle.get_input_details(), oracle.get_output_details()
    scale, zero = given["quantization"]
    oracle.set_tensor(given["index"], np.round(pixels / scale + zero).astype(np.int8))
    oracle.invoke()
    scale, zero = result["quantization"]
    scores = (oracle.get_tensor(result["index"])[0].astype(int) - zero) * scale
    assert (int(best), score) == (scores.argmax(), f"{scores.max():.4f}")
