"""Compiles ONNX, TFLite and TOSA models to native code, and calls them with NumPy arrays.

>>> model = ingot.compile("model.onnx")
>>> y = model(x)
"""

from ingot._compile import compile
from ingot._errors import CompileError, Error, InputError, LoadError, RunError
from ingot._install import get_cmake_dir
from ingot._model import Model, load
from ingot._native import VERSION
from ingot._options import (
    ExecutionMode,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
    set_default_logger_severity,
)
from ingot._providers import get_available_providers, get_device
from ingot._session import InferenceSession, NodeArg
from ingot._tensors import Dimension, Quantization, TensorInfo

__version__ = VERSION

__all__ = [
    "CompileError",
    "Dimension",
    "Error",
    "ExecutionMode",
    "GraphOptimizationLevel",
    "InferenceSession",
    "InputError",
    "LoadError",
    "Model",
    "NodeArg",
    "Quantization",
    "RunError",
    "RunOptions",
    "SessionOptions",
    "TensorInfo",
    "compile",
    "get_available_providers",
    "get_cmake_dir",
    "get_device",
    "load",
    "set_default_logger_severity",
]
