"""Downloads a model of the catalog, or exports it with its batch and its lengths dynamic."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from benchmarks.models.catalog import CATALOG, Model, Size

_EXAMPLE = Size(batch=2, length=24, past=5)
"""PyTorch would take a size of 0 or 1 for a constant."""


class _Flat(torch.nn.Module):  # type: ignore[misc]
    """Takes and returns nothing but tensors."""

    def __init__(self, network: Any, has_cache: bool) -> None:
        super().__init__()
        self.network, self.has_cache = network, has_cache

    def forward(self, *inputs: Any) -> Any:
        if len(inputs) == 1:
            return self.network(inputs[0])[0]
        tokens, mask, *past = inputs
        if not self.has_cache:
            return self.network(input_ids=tokens, attention_mask=mask)[0]
        cache = transformers.DynamicCache()
        for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
            cache.update(keys, values, layer)
        result = self.network(
            input_ids=tokens, attention_mask=mask, past_key_values=cache, use_cache=True
        )
        layers = result.past_key_values.layers
        return result.logits, *(x for layer in layers for x in (layer.keys, layer.values))


def _seeded(architecture: Any, example: tuple[Any, ...]) -> Any:
    """Batch norms take their statistics from one call, or the activations would fade away."""
    torch.manual_seed(0)
    network = architecture(architecture.config_class(num_labels=1000))
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    with torch.no_grad():
        _Flat(network, has_cache=False).train()(*example)
    return network


def _load(model: Model, example: tuple[Any, ...]) -> Any:
    architecture = getattr(transformers, model.source)
    if model.repository is None:
        return _seeded(architecture, example)
    network = architecture.from_pretrained(
        model.repository, dtype=torch.float32, attn_implementation=model.attention
    )
    network.config.use_cache = False
    return network.encoder if model.task == "spectrogram" else network


def _dynamic_axes(model: Model, name: str) -> dict[int, str]:
    if name.startswith("past."):
        return {0: "batch", 2: "past"}
    if model.task in ("image", "spectrogram"):
        return {0: "batch"}
    is_total = model.task == "decoder" and name == "attention_mask"
    return {0: "batch", 1: "total" if is_total else "length"}


def _export(model: Model, path: Path) -> None:
    inputs = model.inputs(_EXAMPLE if model.task == "decoder" else Size(2, _EXAMPLE.length))
    example = tuple(torch.from_numpy(x) for x in inputs.values())
    network = _Flat(_load(model, example), model.task == "decoder").eval()
    axes = {name: _dynamic_axes(model, name) for name in inputs}
    options: dict[str, Any] = (
        {"dynamo": False, "dynamic_axes": axes}
        if model.traced
        else {"dynamic_shapes": (tuple(axes.values()),), "verbose": False}
    )
    torch.onnx.export(network, example, str(path), input_names=list(inputs), **options)


def make(model: Model) -> None:
    folder = model.path.parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An export that is cut short must not look finished.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, model.name)
        draft.mkdir()
        if model.source.endswith(".onnx"):
            shutil.copy(hf_hub_download(model.repository, model.source), draft / model.path.name)
        else:
            _export(model, draft / model.path.name)
        if model.task == "decoder" or model.quantizes:
            name = model.tokenizer.name
            shutil.copy(hf_hub_download(model.repository, name), draft / name)
        draft.rename(folder)


if __name__ == "__main__":
    make(CATALOG[sys.argv[1]])
