"""Compiles a model, and compares it with ONNX Runtime."""

import resource
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from benchmarks.models.catalog import CATALOG, Model, Size
from devtools.driver import Library, compile_model
from devtools.graph import Array

Call = Callable[[dict[str, Array]], list[Array]]

_TOLERANCE = 1e-4
"""Of the largest element of an output."""
_COSINE_TOLERANCE = 0.005
_NEW_TOKENS = 32

_PROMPT = "The lighthouse stood at the end of the pier, and every evening its keeper"
_SENTENCES = [
    _PROMPT,
    "How do I reset my password?",
    "Rain is expected in the north by Tuesday afternoon.",
    "Fold the egg whites into the batter, then bake for forty minutes.",
    "The committee postponed its vote on the budget.",
    "Photosynthesis turns light, water and carbon dioxide into sugar and oxygen.",
    "She scored twice in the second half.",
    "no",
]


@dataclass(frozen=True)
class Finding:
    text: str
    passed: bool


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    fallback_kernels: int
    compile_seconds: float
    peak_bytes: int


def reference(model: Model) -> Call:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.path, options)
    return lambda inputs: list(session.run(None, inputs))


def compiled(model: Model, library: Library) -> Call:
    results = 1 + 2 * model.cache[0]
    return lambda inputs: library.run(list(inputs.values()), results, threads=2)


def _sizes(model: Model) -> list[Size]:
    if model.task == "decoder":
        return [Size(1, 37), Size(1, 1, past=127), Size(2, 5, past=19)]
    extremes = [Size(1, 1), Size(8, 512)] if model.task == "segments" else []
    return [Size(1, 128), Size(2, 37), *extremes]


def _inputs(model: Model, size: Size, call: Call) -> dict[str, Array]:
    """A cache is one that the model wrote. On noise, no two f32 runtimes agree closely."""
    inputs = model.inputs(size)
    if size.past:
        _, *cache = call(model.inputs(Size(size.batch, size.past)))
        inputs.update(zip(list(inputs)[2:], cache, strict=True))
    return inputs


def compare_outputs(model: Model, ours: Call, theirs: Call, sizes: list[Size]) -> Finding:
    errors = [
        np.abs(x - y).max() / np.abs(y).max() if x.shape == y.shape else np.inf
        for inputs in (_inputs(model, size, theirs) for size in sizes)
        for x, y in zip(ours(inputs), theirs(inputs), strict=True)
    ]
    error = np.max(errors)
    return Finding(f"off by {error:.1e}", bool(error <= _TOLERANCE))


def _tokens(model: Model, text: str) -> Array:
    tokenizer = Tokenizer.from_file(str(model.tokenizer))
    tokenizer.no_padding()
    return np.array([tokenizer.encode(text).ids], np.int64)


def greedy_tokens(model: Model, call: Call) -> list[int]:
    """Reads the prompt with an empty cache, and then one token in each call."""
    prompt = _tokens(model, _PROMPT)
    inputs = model.inputs(Size(length=prompt.size)) | {"input_ids": prompt}
    tokens: list[int] = []
    while len(tokens) < _NEW_TOKENS:
        logits, *cache = call(inputs)
        tokens.append(int(logits[0, -1].argmax()))
        mask = np.ones((1, prompt.size + len(tokens)), np.int64)
        inputs = dict(zip(inputs, [np.array([tokens[-1:]]), mask, *cache], strict=True))
    return tokens


def compare_decoding(model: Model, ours: Call, theirs: Call) -> Finding:
    same = sum(np.equal(greedy_tokens(model, ours), greedy_tokens(model, theirs)))
    return Finding(f"{same} of {_NEW_TOKENS} greedy tokens", bool(same == _NEW_TOKENS))


def _embeddings(model: Model, call: Call) -> Array:
    """Returns the mean of each sentence's token vectors, with unit length."""
    rows = []
    for sentence in _SENTENCES:
        ids = _tokens(model, sentence)
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        mean = call(inputs)[0][0].mean(axis=0)
        rows.append(mean / np.linalg.norm(mean))
    return np.stack(rows)


def compare_cosines(model: Model, ours: Call, theirs: Call, exact: Call) -> Finding:
    """One rounding can move a quantised value by a whole step, so outputs are not compared."""
    truth = _embeddings(model, exact)
    mine, peer = ((_embeddings(model, call) * truth).sum(axis=1) for call in (ours, theirs))
    text = f"cosine to f32 {mine.mean():.4f}, against {peer.mean():.4f}"
    return Finding(text, bool(np.abs(mine - peer).mean() <= _COSINE_TOLERANCE))


def check(model: Model, target: str | None, sizes: list[Size]) -> Result:
    """Needs a process of its own, whose first child is then the compiler."""
    with tempfile.TemporaryDirectory() as folder:
        library = compile_model(model.path, Path(folder), *(["--target", target] if target else []))
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        calls = compiled(model, library), reference(model)
        if model.quantizes:
            findings = [compare_cosines(model, *calls, reference(CATALOG[model.quantizes]))]
        else:
            findings = [compare_outputs(model, *calls, sizes or _sizes(model))]
        if model.task == "decoder":
            findings.append(compare_decoding(model, *calls))
    seconds = usage.ru_utime + usage.ru_stime
    return Result(findings, library.report["fallback_kernels"], seconds, usage.ru_maxrss * 1024)
