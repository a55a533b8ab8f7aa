"""Each case is one computation, as a model for Ingot and as a function for PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import block_permute
from benchmarks.cases import load_cases
from devtools.graph import blocks

_TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
_TOLERANCES = {"f32": 1e-5, "f16": 1e-3, "bf16": 8e-3}
"""For the narrow types, about twice the rounding of the result."""


@dataclass(frozen=True)
class Case:
    model: Path
    inputs: list[Any]
    peer: Callable[..., Any]
    tolerance: float
    """Of the largest element of the result."""
    exact: Callable[..., Any] | None = None
    """Computes in float64, if `peer` does not do so when its inputs are."""
    flops: float = 0


def _random(*shape: int, element: str = "f32") -> Any:
    return torch.randn(shape, device="cuda", dtype=_TYPES[element])


def _write(folder: Path, text: str) -> Path:
    (folder / "model.mlir").write_text(text)
    return folder / "model.mlir"


def softmax(rows: int, length: int, folder: Path, masked: bool = False) -> Case:
    """The mask hides the last fifth of each row, as padding does."""
    type_, row = f"tensor<{rows}x{length}xf32>", f"tensor<1x{length}xf32>"
    inputs = [2 * _random(rows, length)]
    if masked:
        inputs.append(-1e4 * (torch.arange(length, device="cuda") >= 0.8 * length)[None])
    add = f"%sum = tosa.add %x, %mask : ({type_}, {row}) -> {type_}"
    text = f"""func.func @main(%x: {type_}{f", %mask: {row}" * masked}) -> {type_} {{
      {add * masked}
      %empty = tensor.empty() : {type_}
      %y = linalg.softmax dimension(1) ins({"%sum" if masked else "%x"} : {type_})
          outs(%empty : {type_}) -> {type_}
      return %y : {type_}
    }}"""

    def peer(x: Any, mask: Any = None) -> Any:
        return torch.softmax(x if mask is None else x + mask, -1)

    return Case(_write(folder, text), inputs, peer, _TOLERANCES["f32"])


def matmul(size: int, element: str, folder: Path) -> Case:
    type_ = f"tensor<{size}x{size}x{element}>"
    text = f"""func.func @main(%a: {type_}, %b: {type_}) -> {type_} {{
      %zero = arith.constant dense<0.0> : {type_}
      %c = linalg.matmul ins(%a, %b : {type_}, {type_}) outs(%zero : {type_}) -> {type_}
      return %c : {type_}
    }}"""
    inputs = [_random(size, size, element=element) for _ in range(2)]
    return Case(_write(folder, text), inputs, torch.matmul, _TOLERANCES[element], flops=2 * size**3)


def permute_blocks(name: str, folder: Path) -> Case:
    """PyTorch gathers every term at once, from tables, and does not launch for each block."""
    workload = load_cases()[name].workload
    order = workload["order"]
    groups = block_permute.draw_groups(
        workload["count"], workload["sizes"], workload["largest_group"], len(order)
    )
    shape = blocks.total_length(groups), workload["largest_group"]
    sources, weights = np.zeros(shape, np.int64), np.zeros(shape)
    for group in groups:
        moved = np.arange(group.length).reshape(group.shape).transpose(order).ravel()
        for start, row in zip(group.writes, group.weights, strict=True):
            terms = np.s_[start : start + group.length, : len(row)]
            sources[terms], weights[terms] = moved[:, None] + group.reads, row
    index, scale = (torch.from_numpy(table).cuda() for table in (sources, weights))
    graph = block_permute.build_graph(groups, order)
    inputs = [torch.from_numpy(x).cuda() for x in graph.input_arrays()]
    return Case(_write(folder, graph.mlir()), inputs, lambda x: (x[index] * scale).sum(1), 1e-12)


class _Encoder(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Any, mask: Any) -> Any:
        """A mask with four axes spares `transformers` a look at it, which no graph captures."""
        return self.network(input_ids=tokens, attention_mask=mask.to(self.network.dtype))[0]


def mobilebert(length: int, folder: Path) -> Case:
    """The weights are seeded, since speed does not depend on them and nothing is downloaded."""
    import transformers

    def build() -> Any:
        torch.manual_seed(0)
        config = transformers.MobileBertConfig(initializer_range=0.04)
        return _Encoder(transformers.MobileBertModel(config, add_pooling_layer=False)).eval()

    network, model = build(), folder / "model.onnx"
    tokens = torch.randint(1000, 30000, (1, length))
    mask = -1e4 * (torch.arange(length) >= 0.8 * length).reshape(1, 1, 1, length)
    torch.onnx.export(network, (tokens, mask), str(model), dynamo=False)
    inputs = [tokens.cuda(), mask.cuda()]
    return Case(model, inputs, network.cuda(), 1e-4, exact=build().double().cuda())


_LENGTHS = {"16K": 1 << 14, "128K": 1 << 17, "1M": 1 << 20, "8M": 1 << 23}

CASES: dict[str, Callable[[Path], Case]] = {
    "softmax-masked": partial(softmax, 4 * 384, 384, masked=True),
    **{
        f"softmax-{rows}x{label}": partial(softmax, rows, length)
        for rows in (1, 8, 32)
        for label, length in _LENGTHS.items()
    },
    **{name: partial(permute_blocks, name) for name in load_cases() if name.startswith("blocks")},
    "matmul-512-f32": partial(matmul, 512, "f32"),
    **{f"matmul-4096-{element}": partial(matmul, 4096, element) for element in _TYPES},
    "mobilebert": partial(mobilebert, 384),
}
