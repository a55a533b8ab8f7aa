"""The models, where their files are kept, and the inputs that they are called with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from devtools.graph import Array
from devtools.locations import MODELS

Task = Literal["text", "segments", "decoder", "image", "spectrogram", "waveform"]

_TOKENS = 1000, 30000
"""Ordinary words in every vocabulary here."""


@dataclass(frozen=True)
class Size:
    batch: int = 1
    length: int = 128
    """Tokens, or hundredths of a second of a waveform."""
    past: int = 0
    """Tokens in a decoder's cache."""


@dataclass(frozen=True)
class Model:
    name: str
    task: Task
    source: str
    """A class of `transformers` to export, or else an ONNX file of the repository."""
    repository: str | None
    """On the Hugging Face Hub. With none, the class's default sizes get seeded weights."""
    cache: tuple[int, int, int] = (0, 0, 0)
    """A decoder's layers, key heads, and the width of a head."""
    traced: bool = False
    """Whether to use PyTorch's older exporter."""
    attention: str | None = None
    """Which of the implementations in `transformers`, if not the default."""
    quantizes: str | None = None
    """The name of the model that this one approximates."""

    @property
    def path(self) -> Path:
        return MODELS / self.name / "model.onnx"

    @property
    def tokenizer(self) -> Path:
        return self.path.with_name("tokenizer.json")

    def inputs(self, size: Size) -> dict[str, Array]:
        random = np.random.default_rng(0)
        if self.task in ("text", "segments", "decoder"):
            return self._text_inputs(size, random)
        shape = {
            "image": (3, 224, 224),
            "spectrogram": (80, 3000),
            "waveform": (160 * size.length,),
        }[self.task]
        return {"input": random.standard_normal((size.batch, *shape), np.float32)}

    def _text_inputs(self, size: Size, random: np.random.Generator) -> dict[str, Array]:
        """Every row but the first ends in padding."""
        mask = np.ones((size.batch, size.past + size.length), np.int64)
        mask[1:, mask.shape[1] - size.length // 4 :] = 0
        tokens = random.integers(*_TOKENS, (size.batch, size.length))
        inputs: dict[str, Array] = {"input_ids": tokens, "attention_mask": mask}
        if self.task == "segments":
            inputs["token_type_ids"] = random.integers(0, 2, tokens.shape)
        layers, heads, width = self.cache
        for layer in range(layers):
            for part in ("key", "value"):
                shape = size.batch, heads, size.past, width
                inputs[f"past.{layer}.{part}"] = random.standard_normal(shape, np.float32)
        return inputs


_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_XENOVA = "Xenova/all-MiniLM-L6-v2"
_GPT2 = "distilbert/distilgpt2"
_SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

_MAIN = [
    Model("mobilebert", "text", "MobileBertModel", None),
    Model("minilm", "text", "BertModel", _MINILM),
    Model("bert-base", "text", "BertModel", "google-bert/bert-base-uncased"),
    Model("distilgpt2", "text", "GPT2LMHeadModel", _GPT2),
    Model("resnet50", "image", "ResNetForImageClassification", "microsoft/resnet-50"),
    Model("mobilenetv2", "image", "MobileNetV2ForImageClassification", None),
    Model("vit-base", "image", "ViTForImageClassification", "google/vit-base-patch16-224"),
    Model("whisper-tiny", "spectrogram", "WhisperModel", "openai/whisper-tiny"),
    Model("distilgpt2-cached", "decoder", "GPT2LMHeadModel", _GPT2, cache=(6, 12, 64)),
    Model("smollm2-cached", "decoder", "LlamaForCausalLM", _SMOLLM, cache=(30, 3, 64)),
]
_PUBLISHED = [
    Model("xenova-minilm", "segments", "onnx/model.onnx", _XENOVA),
    Model(
        "xenova-minilm-int8",
        "segments",
        "onnx/model_quantized.onnx",
        _XENOVA,
        quantizes="xenova-minilm",
    ),
]
_OTHERS = [
    Model("roberta", "text", "RobertaModel", "FacebookAI/roberta-base"),
    Model("mpnet", "text", "MPNetModel", "sentence-transformers/all-mpnet-base-v2"),
    Model("t5-small", "text", "T5EncoderModel", "google-t5/t5-small", attention="eager"),
    Model("dinov2", "image", "Dinov2Model", "facebook/dinov2-small"),
    Model("resnet18", "image", "TimmWrapperForImageClassification", "timm/resnet18.a1_in1k"),
    Model("detr", "image", "DetrForObjectDetection", "facebook/detr-resnet-50"),
    Model("wav2vec2", "waveform", "Wav2Vec2ForCTC", "facebook/wav2vec2-base-960h"),
]

_TRACED = [replace(m, name=f"{m.name}-traced", traced=True) for m in _MAIN + _OTHERS]

DEFAULT = [model.name for model in _MAIN + _PUBLISHED]
CATALOG = {model.name: model for model in _MAIN + _PUBLISHED + _OTHERS + _TRACED}
