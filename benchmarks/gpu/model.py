"""Calls a compiled model on PyTorch's tensors and streams, through the C interface."""

import ctypes
from collections.abc import Sequence
from ctypes import c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import torch


def _pointers(tensors: Sequence[Any]) -> Any:
    return (c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))


class DeviceModel:
    """A static model named `model`, loaded on PyTorch's current device."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path))
        self._library.model_error_string.restype = ctypes.c_char_p
        self._library.model_arena_bytes.restype = c_size_t
        size = self._library.model_arena_bytes(None, 1)
        self._arena = torch.empty(size, dtype=torch.uint8, device="cuda")
        self._context = c_void_p()
        device = c_int32(torch.cuda.current_device())
        self._check(self._library.model_gpu_create(device, ctypes.byref(self._context)))

    def _check(self, status: int) -> None:
        if status:
            raise RuntimeError(self._library.model_error_string(status).decode())

    def enqueue(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        arena = c_void_p(self._arena.data_ptr()), c_size_t(self._arena.numel())
        tensors = _pointers(inputs), _pointers(outputs)
        stream = c_void_p(torch.cuda.current_stream().cuda_stream)
        self._check(self._library.model_gpu_enqueue(self._context, *arena, None, *tensors, stream))

    def close(self) -> None:
        torch.cuda.synchronize()
        self._library.model_gpu_destroy(self._context)
