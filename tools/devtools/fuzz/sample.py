"""A part of a graph as a model of its own, and how it is judged."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from devtools.compare import mismatch
from devtools.driver import RefusedError
from devtools.graph import Array, Graph, Value
from devtools.graph.core import DTYPES

Runner = Callable[[str, list[Array], int], list[Array]]
"""Given MLIR text, inputs and the number of results, compiles and runs the model."""

_NAME = re.compile(r"%(?:arg)?\d+(?:#\d+)?")


@dataclass(frozen=True)
class Sample:
    """What `outputs` need of `graph`, where each value in `cuts` is an input with its answer."""

    graph: Graph
    outputs: Sequence[Value]
    tolerance: float
    """An absolute error for values up to 1, and a relative one beyond."""
    cuts: frozenset[str] = frozenset()

    @cached_property
    def _parts(self) -> tuple[list[str], list[Value]]:
        """The names of the ops in order, and the inputs."""
        ops = self.graph.ops()
        needed: set[str] = set()
        pending = [y.name for y in self.outputs]
        while pending:
            name = pending.pop()
            if name not in needed:
                needed.add(name)
                if name not in self.cuts:
                    uses = ops.get(name.partition("#")[0], "").partition("=")[2]
                    pending += _NAME.findall(uses)
        kept = {name.partition("#")[0] for name in needed - self.cuts}
        given = self.cuts | {x.name for x in self.graph.inputs}
        inputs = [x for name, x in self.graph.values.items() if name in needed & given]
        return [name for name in ops if name in kept], inputs

    @property
    def inputs(self) -> list[Value]:
        return self._parts[1]

    def computed(self) -> list[Value]:
        """The tensors that ops give, in order."""
        ops = set(self._parts[0])
        values = self.graph.values.items()
        return [x for name, x in values if name.partition("#")[0] in ops and name not in self.cuts]

    def input_arrays(self) -> list[Array]:
        return [x.data.astype(DTYPES[x.element]) for x in self.inputs]

    def mlir(self, name: str = "main") -> str:
        ops = self.graph.ops()
        body = "".join(ops[op] for op in self._parts[0])
        arguments = [(x.name, x.type) for x in self.inputs]
        text = _function(name, arguments, body, [(y.name, y.type) for y in self.outputs])
        renamed = {x.name: f"%in{i}" for i, x in enumerate(self.inputs)}
        return _NAME.sub(lambda match: renamed.get(match[0], match[0]), text)

    def judge(self, value: Value, actual: Array) -> str | None:
        if actual.dtype != DTYPES[value.element]:
            return f"type {actual.dtype}, expected {value.element}"
        magnitude = np.abs(value.data[np.isfinite(value.data)]).max(initial=1)
        return mismatch(actual, value.data, absolute=self.tolerance * float(magnitude))


def _function(
    name: str, arguments: list[tuple[str, str]], body: str, results: list[tuple[str, str]]
) -> str:
    signature = ", ".join(f"{x}: {type_}" for x, type_ in arguments)
    names, types = (", ".join(column) for column in zip(*results, strict=True))
    return f"func.func @{name}({signature}) -> ({types}) {{\n{body}  return {names} : {types}\n}}\n"


def _join(samples: Sequence[Sample]) -> str:
    """Returns one model that calls each of `samples`."""
    arguments: list[tuple[str, str]] = []
    results: list[tuple[str, str]] = []
    calls = ""
    for i, sample in enumerate(samples):
        given = {f"%x{i}_{j}": x.type for j, x in enumerate(sample.inputs)}
        taken = {f"%y{i}_{j}": y.type for j, y in enumerate(sample.outputs)}
        types = f"({', '.join(given.values())}) -> ({', '.join(taken.values())})"
        calls += f"  {', '.join(taken)} = call @graph{i}({', '.join(given)}) : {types}\n"
        arguments += given.items()
        results += taken.items()
    callees = "".join(sample.mlir(f"graph{i}") for i, sample in enumerate(samples))
    return callees + _function("main", arguments, calls, results)


def find_fault(samples: Sequence[Sample], run: Runner) -> str | None:
    """Describes a refusal, a crash or the first wrong result of one model with all `samples`."""
    inputs = [array for sample in samples for array in sample.input_arrays()]
    expected = [(sample, y) for sample in samples for y in sample.outputs]
    try:
        results = run(_join(samples), inputs, len(expected))
    except (RefusedError, RuntimeError) as error:
        return str(error)
    for (sample, value), actual in zip(expected, results, strict=True):
        if problem := sample.judge(value, actual):
            return f"{value.name}: {problem}"
    return None
