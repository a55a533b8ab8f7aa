"""Writes TFLite models, and compares their results with LiteRT's reference kernels'."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from devtools.compare import mismatch
from harness import Harness, run

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU, RELU6 = schema.ActivationFunctionType.RELU, schema.ActivationFunctionType.RELU6


@dataclass(frozen=True)
class Kind:
    """The type of a tensor's elements, and its quantisation."""

    dtype: str
    scale: float | Sequence[float] | None = None
    zero: int = 0
    axis: int = 0


F32, I32, I64, BOOL = Kind("float32"), Kind("int32"), Kind("int64"), Kind("bool")


def kind_of(dtype: str, scale: float, zero: int = 0) -> Kind:
    """Returns f32, or integers that stand for the same reals whether or not they are signed."""
    return F32 if dtype == "float32" else Kind(dtype, scale, zero + 128 * (dtype == "uint8"))


@dataclass(frozen=True)
class Tensor:
    index: int
    kind: Kind


def table(type_name: str, **fields):
    made = getattr(schema, f"{type_name}T")()
    for key, value in fields.items():
        assert hasattr(made, key), key
        setattr(made, key, value)
    return made


def random_array(rng, shape, dtype) -> np.ndarray:
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return rng.standard_normal(shape).astype(dtype)
    if dtype.kind == "b":
        return rng.integers(0, 2, shape).astype(dtype)
    limits = np.iinfo(dtype)
    low, high = (limits.min, limits.max) if dtype.itemsize <= 2 else (-99, 99)
    return rng.integers(low, high, shape, dtype, endpoint=True)


class Model:
    """A subgraph. Every result is an output, unless `outputs` has been set."""

    def __init__(self, parent: "Model | None" = None) -> None:
        self.file = parent.file if parent else self._empty_file()
        self.rng = parent.rng if parent else np.random.default_rng(0)
        self.graph = table("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.index = len(self.file.subgraphs)
        self.file.subgraphs.append(self.graph)
        self.arrays: list[np.ndarray] = []

    @staticmethod
    def _empty_file():
        return table("Model", version=3, operatorCodes=[], subgraphs=[], buffers=[table("Buffer")])

    def tensor(self, kind: Kind, shape=(), name: str = "t", **fields) -> Tensor:
        index = len(self.graph.tensors)
        code = getattr(schema.TensorType, kind.dtype.upper())
        made = table("Tensor", name=f"{name}{index}", type=code, shape=list(shape), **fields)
        if kind.scale is not None:
            scales = np.atleast_1d(kind.scale).tolist()
            made.quantization = table(
                "QuantizationParameters",
                scale=scales,
                zeroPoint=[kind.zero] * len(scales),
                quantizedDimension=kind.axis,
            )
        self.graph.tensors.append(made)
        return Tensor(index, kind)

    def _array(self, data, kind: Kind) -> np.ndarray:
        if isinstance(data, tuple):
            return random_array(self.rng, data, kind.dtype)
        return np.asarray(data, kind.dtype)

    def input(self, data, kind: Kind = F32, dynamic: Sequence[int] = ()) -> Tensor:
        """`data` is an array, or the shape of a random one."""
        self.arrays.append(self._array(data, kind))
        shape = self.arrays[-1].shape
        signature = [-1 if axis in dynamic else size for axis, size in enumerate(shape)]
        made = self.tensor(kind, shape, "x", shapeSignature=signature if dynamic else None)
        self.graph.inputs.append(made.index)
        return made

    def stored(self, data: np.ndarray, kind: Kind, shape, **fields) -> Tensor:
        self.file.buffers.append(table("Buffer", data=np.frombuffer(data.tobytes(), np.uint8)))
        return self.tensor(kind, shape, "w", buffer=len(self.file.buffers) - 1, **fields)

    def constant(self, data, kind: Kind = F32) -> Tensor:
        array = self._array(data, kind)
        return self.stored(array, kind, array.shape)

    def _operand(self, value) -> int:
        if value is None:
            return -1
        return (value if isinstance(value, Tensor) else self.constant(value, I32)).index

    def op(self, name: str, *inputs, to=None, options: str = "", custom=None, **fields):
        """An input is a tensor, None or integers. `to` is the result's kind, or a list of them."""
        builtin = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = table("OperatorCode", builtinCode=builtin, deprecatedBuiltinCode=min(builtin, 127))
        code.customCode = None if name.isupper() else name
        # LiteRT has no version 1 of this one.
        code.version = 2 if name == "BROADCAST_TO" else 1
        self.file.operatorCodes.append(code)
        kinds = to or next(x.kind for x in inputs if isinstance(x, Tensor))
        results = [self.tensor(k, name=name) for k in (to if isinstance(to, list) else [kinds])]
        op = table(
            "Operator",
            opcodeIndex=len(self.file.operatorCodes) - 1,
            inputs=[self._operand(x) for x in inputs],
            outputs=[result.index for result in results],
            customOptions=None if custom is None else list(custom),
        )
        if options:
            op.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            op.builtinOptions = table(f"{options}Options", **fields)
        self.graph.operators.append(op)
        self.graph.outputs += op.outputs
        return results if isinstance(to, list) else results[0]

    def outputs(self, *tensors: Tensor) -> "Model":
        self.graph.outputs = [tensor.index for tensor in tensors]
        return self

    def serialize(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.file.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def save(self, folder: Path) -> Path:
        path = folder / f"model{len(list(folder.glob('*.tflite')))}.tflite"
        path.write_bytes(self.serialize())
        return path


def interpret(path: Path, inputs, kernels=OpResolverType.BUILTIN_REF) -> list[tuple]:
    """Returns the name and the value of each output."""
    oracle = Interpreter(str(path), experimental_op_resolver_type=kernels)
    ports = list(zip(oracle.get_input_details(), inputs, strict=True))
    for port, array in ports:
        oracle.resize_tensor_input(port["index"], array.shape)
    oracle.allocate_tensors()
    for port, array in ports:
        oracle.set_tensor(port["index"], array)
    oracle.invoke()
    return [(p["name"], oracle.get_tensor(p["index"])) for p in oracle.get_output_details()]


def compare(results, expected, steps: int = 0, relative: float = 1e-5) -> None:
    """Integers may be off by `steps`, and floats by `relative` times the largest."""
    problems = []
    for actual, (name, wanted) in zip(results, expected, strict=True):
        if (actual.dtype, actual.shape) != (wanted.dtype, wanted.shape):
            problem = f"{actual.dtype}{actual.shape}, expected {wanted.dtype}{wanted.shape}"
        elif wanted.dtype.kind in "iu" and steps:
            problem = mismatch(actual.astype(float), wanted.astype(float), absolute=steps)
        else:
            problem = mismatch(actual, wanted, relative=relative)
        if problem:
            problems.append(f"{name}: {problem}")
    assert not problems, "\n".join(problems)


def check(harness: Harness, model: Model, *calls, kernels=OpResolverType.BUILTIN_REF, **tolerance):
    """Checks the model's own inputs and each of `calls`, and returns the report."""
    path = model.save(harness.folder)
    library = harness.compile(path)
    for inputs in (model.arrays, *calls):
        expected = interpret(path, inputs, kernels)
        compare(run(library, inputs, len(expected)), expected, **tolerance)
    return library.report
