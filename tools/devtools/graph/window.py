"""Convolutions and pools over NHWC images."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from devtools.graph.core import Array, Shape, Value


@dataclass(frozen=True)
class Window:
    """How a kernel slides. TOSA wants the strides to divide the padded image exactly."""

    stride: tuple[int, int] = (1, 1)
    pad: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Top, bottom, left and right."""
    dilation: tuple[int, int] = (1, 1)

    def patches(self, image: Array, kernel: tuple[int, ...], fill: float = 0) -> Array:
        """What the kernel sees at each place, as [N, H, W, C, KH, KW]."""
        amounts = [(0, 0), self.pad[:2], self.pad[2:], (0, 0)]
        padded = np.pad(image.astype(np.float64), amounts, constant_values=fill)
        span = [(k - 1) * d + 1 for k, d in zip(kernel, self.dilation, strict=True)]
        view = sliding_window_view(padded, span, (1, 2))
        (sy, sx), (dy, dx) = self.stride, self.dilation
        return view[:, ::sy, ::sx, :, ::dy, ::dx]


def conv2d(x: Value, weight: Value, bias: Value, window: Window) -> Value:
    """`weight` is [F, KH, KW, C]."""
    patches = window.patches(x.data, weight.data.shape[1:3])
    data = np.einsum("nhwcyx,fyxc->nhwf", patches, weight.data, optimize=True)
    return _convolution("conv2d", x, weight, bias, window, data)


def depthwise_conv2d(x: Value, weight: Value, bias: Value, window: Window) -> Value:
    """`weight` is [KH, KW, C, M], and the result has C * M channels."""
    patches = window.patches(x.data, weight.data.shape[:2])
    data = np.einsum("nhwcyx,yxcm->nhwcm", patches, weight.data)
    data = data.reshape(*data.shape[:3], data.shape[3] * data.shape[4])
    return _convolution("depthwise_conv2d", x, weight, bias, window, data)


def max_pool2d(x: Value, kernel: tuple[int, int], window: Window) -> Value:
    data = window.patches(x.data, kernel, -np.inf).max((4, 5))
    attributes = _arrays(kernel=kernel, stride=window.stride, pad=window.pad)
    return x.graph.tosa("max_pool2d", [x], data, _result_shape(x, data), x.element, attributes)


def avg_pool2d(x: Value, kernel: tuple[int, int], window: Window) -> Value:
    """Padding is not counted."""
    total, count = (window.patches(a, kernel).sum((4, 5)) for a in (x.data, np.ones_like(x.data)))
    zero = x.graph.constant([0], x.element)
    attributes = "acc_type = f32, " + _arrays(kernel=kernel, stride=window.stride, pad=window.pad)
    shape = _result_shape(x, total)
    return x.graph.tosa("avg_pool2d", [x, zero, zero], total / count, shape, x.element, attributes)


def _convolution(
    op: str, x: Value, weight: Value, bias: Value, window: Window, products: Array
) -> Value:
    zero = x.graph.constant([0], x.element)
    accumulator = "f32" if x.element.startswith("f") else "i32"
    geometry = _arrays(stride=window.stride, pad=window.pad, dilation=window.dilation)
    return x.graph.tosa(
        op,
        [x, weight, bias, zero, zero],
        products + bias.data,
        _result_shape(x, products),
        bias.element,
        f"acc_type = {accumulator}, {geometry}",
    )


def _result_shape(x: Value, data: Array) -> Shape:
    return [None if size is None else n for size, n in zip(x.shape, data.shape, strict=True)]


def _arrays(**values: tuple[int, ...]) -> str:
    return ", ".join(f"{name} = array<i64: {', '.join(map(str, v))}>" for name, v in values.items())
