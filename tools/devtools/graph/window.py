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

    def attributes(self) -> str:
        return _arrays(stride=self.stride, pad=self.pad, dilation=self.dilation)


def conv2d(
    x: Value, weight: Value, bias: Value, window: Window, zero_points: tuple[int, int] = (0, 0)
) -> Value:
    """`weight` is [F, KH, KW, C]."""
    image, filters = _centre(x, weight, zero_points)
    patches = window.patches(image, filters.shape[1:3])
    data = np.einsum("nhwcyx,fyxc->nhwf", patches, filters, optimize=True)
    return _convolution("conv2d", x, weight, bias, zero_points, window.attributes(), data)


def depthwise_conv2d(
    x: Value, weight: Value, bias: Value, window: Window, zero_points: tuple[int, int] = (0, 0)
) -> Value:
    """`weight` is [KH, KW, C, M], and the result has C * M channels."""
    image, filters = _centre(x, weight, zero_points)
    data = np.einsum("nhwcyx,yxcm->nhwcm", window.patches(image, filters.shape[:2]), filters)
    data = data.reshape(*data.shape[:3], data.shape[3] * data.shape[4])
    return _convolution("depthwise_conv2d", x, weight, bias, zero_points, window.attributes(), data)


def transpose_conv2d(
    x: Value,
    weight: Value,
    bias: Value,
    stride: tuple[int, int],
    pad: tuple[int, int, int, int],
    zero_points: tuple[int, int] = (0, 0),
) -> Value:
    """Each pixel adds a copy of `weight` [F, KH, KW, C] to the result. A negative `pad` crops."""
    image, filters = _centre(x, weight, zero_points)
    (batch, height, width, _), (count, rows, columns, _) = image.shape, filters.shape
    last_y, last_x = (height - 1) * stride[0], (width - 1) * stride[1]
    data = np.zeros((batch, last_y + rows, last_x + columns, count))
    for i, j in np.ndindex(rows, columns):
        place = data[:, i : i + last_y + 1 : stride[0], j : j + last_x + 1 : stride[1]]
        place += image @ filters[:, i, j].T
    grow, (top, bottom, left, right) = np.maximum(pad, 0), np.minimum(pad, 0)
    data = np.pad(data, np.reshape([0, 0, *grow, 0, 0], (4, 2)))
    data = data[:, -top : bottom or None, -left : right or None]
    geometry = _arrays(stride=stride, out_pad=pad)
    return _convolution("transpose_conv2d", x, weight, bias, zero_points, geometry, data)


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


def _centre(x: Value, weight: Value, zero_points: tuple[int, int]) -> tuple[Array, Array]:
    image, filters = x.data.astype(np.float64), weight.data.astype(np.float64)
    return image - zero_points[0], filters - zero_points[1]


def _convolution(
    op: str,
    x: Value,
    weight: Value,
    bias: Value,
    zero_points: tuple[int, int],
    geometry: str,
    products: Array,
) -> Value:
    image_zero = x.graph.constant([zero_points[0]], x.element)
    weight_zero = x.graph.constant([zero_points[1]], weight.element)
    accumulator = "f32" if x.element.startswith("f") else bias.element
    return x.graph.tosa(
        op,
        [x, weight, bias, image_zero, weight_zero],
        products + bias.data,
        _result_shape(x, products),
        bias.element,
        f"acc_type = {accumulator}, {geometry}",
    )


def _result_shape(x: Value, data: Array) -> Shape:
    return [None if size is None else n for size, n in zip(x.shape, data.shape, strict=True)]


def _arrays(**values: tuple[int, ...]) -> str:
    return ", ".join(f"{name} = array<i64: {', '.join(map(str, v))}>" for name, v in values.items())
