"""Convolutions that take fewer multiplications, and their documented error."""

import re
from pathlib import Path

import numpy as np
import pytest

from devtools.driver import ingot
from devtools.graph import Graph
from devtools.graph import elementwise as ew
from devtools.graph.core import Dynamic
from devtools.graph.linalg import accumulate
from devtools.graph.movement import transpose
from devtools.graph.window import Window, conv2d
from harness import TARGETS, Harness, run

PAGE = Path(__file__).parents[2] / "docs" / "winograd.md"
SAME = Window(pad=(1, 1, 1, 1))

# The image as NHWC, the filters as FHWC without C, and how they slide.
GEOMETRIES = {
    "whole patches": ((1, 16, 16, 32), (32, 3, 3), SAME),
    "nothing divides": ((2, 19, 23, 43), (53, 3, 3), SAME),
    "small images share a task": ((5, 7, 7, 96), (64, 3, 3), SAME),
    "no padding": ((1, 17, 20, 32), (48, 3, 3), Window()),
    "patches of padding alone": ((1, 22, 24, 32), (64, 3, 3), Window(pad=(0, 7, 1, 8))),
    "stride 2": ((1, 55, 55, 64), (128, 3, 3), Window((2, 2), (1, 1, 1, 1))),
    "stride divides the taps": ((1, 42, 21, 32), (64, 4, 2), Window((2, 1))),
    "five taps": ((1, 15, 18, 32), (32, 5, 5), Window(pad=(2, 2, 2, 2))),
    "two taps by four": ((1, 21, 22, 32), (64, 2, 4), Window(pad=(1, 0, 1, 2))),
    "larger than the cache": ((1, 49, 53, 24), (40, 3, 3), SAME),
    "one axis": ((3, 1, 401, 64), (96, 1, 3), Window(pad=(0, 0, 1, 1))),
}


@pytest.fixture(params=TARGETS)
def x86(request, tmp_path):
    return Harness(request.param, tmp_path)


def count_winograd(harness: Harness, model: str) -> int:
    source, scheduled = harness.folder / "count.mlir", harness.folder / "scheduled.mlir"
    source.write_text(model)
    ingot("compile", source, *harness.options, "--stop-after=schedule", "-o", scheduled)
    return scheduled.read_text().count("kind = winograd")


def check_all_winograd(harness: Harness, g: Graph) -> None:
    """With wider vectors the transforms weigh more, so a close case may go the other way."""
    spared = len(g.outputs) - count_winograd(harness, g.mlir())
    assert spared <= (0 if harness.target == TARGETS[0] else 1)
    harness.check_tuned(g)


def convolve(g, image, filters, window=SAME):
    weight = g.weight(*filters, image.data.shape[3], element=image.element, scale=0.1)
    return conv2d(image, weight, g.weight(filters[0], element=image.element), window)


def test_geometries(x86):
    g = Graph()
    for label, (image, filters, window) in GEOMETRIES.items():
        g.output(label, convolve(g, g.random(*image), filters, window))
    check_all_winograd(x86, g)


def test_neighbours(x86):
    g = Graph()
    x = g.random(1, 14, 14, 48)
    g.output("residual", ew.relu(convolve(g, x, (48, 3, 3)) + x))
    g.output("from NCHW", convolve(g, transpose(g.random(1, 16, 14, 14), 0, 2, 3, 1), (128, 3, 3)))
    g.output("f16", convolve(g, g.random(1, 14, 14, 32, element="f16"), (64, 3, 3)))
    bytes_ = ew.cast(g.weight(64, 3, 3, 48, element="i8"), "f32") * 0.01
    g.output("filter of bytes", conv2d(x, bytes_, g.weight(64), SAME))

    x, weight = g.random(2, 14, 14, 3, 32), g.weight(3, 64, 3, 3, 32)
    patches = Window().patches(x.data.reshape(2, 14, 14, 96), (3, 3))
    answer = np.einsum(
        "nhwgcyx,gfyxc->nhwgf", patches.reshape(2, 12, 12, 3, 32, 3, 3), weight.data, optimize=True
    )
    g.output("groups", accumulate("conv_2d_nhwgc_gfhwc", [x, weight], answer))
    check_all_winograd(x86, g)


def test_dynamic_sizes(x86):
    for batch, height, width in ((1, 1, 1), (2, 8, 12), (7, 13, 30)):
        g = Graph()
        image = g.random(Dynamic(batch), Dynamic(height), Dynamic(width), 24)
        g.output("image", convolve(g, image, (40, 3, 3)))
        g.output("batch", convolve(g, g.random(Dynamic(batch), 12, 12, 64), (64, 3, 3)))
        x86.check_tuned(g)
    assert count_winograd(x86, g.mlir()) == 2


def test_nan_stays_in_its_patches(x86):
    g = Graph()
    image = np.random.default_rng(0).standard_normal((1, 24, 24, 32))
    image[0, 10, 0, 5], image[0, 23, 14, 31] = np.nan, np.inf
    y = convolve(g, g.input(image), (32, 3, 3))
    g.output("y", y)
    assert count_winograd(x86, g.mlir()) == 1
    (actual,) = run(x86.compile(g.mlir()), g.input_arrays(), 1)
    assert not np.isfinite(actual[~np.isfinite(y.data)]).any()
    apart = np.ones((24, 24), bool)
    apart[5:16, :6] = apart[18:, 9:20] = False
    np.testing.assert_allclose(actual[0, apart], y.data[0, apart], atol=1e-4)


def test_a_local_bound_rules_it_out(x86):
    g = Graph()
    g.output("y", convolve(g, g.random(1, 16, 16, 32), (32, 3, 3)))
    assert count_winograd(x86, g.mlir()) == 1
    assert count_winograd(x86, g.mlir().replace("acc_type", "local_bound = true, acc_type")) == 0


@pytest.mark.parametrize(
    ("channels", "taps"), [(16, 3), (16, 5), pytest.param(256, 3, marks=pytest.mark.full)]
)
def test_error_bound(tmp_path, channels, taps):
    """Errors are in TOSA's unit, and inside its limits on each element and on the variance."""
    documented = re.search(r"at most (\d+) such units", PAGE.read_text())
    random = np.random.default_rng(channels)
    draws = {
        "normal": random.standard_normal,
        "signs": lambda shape: random.choice([-1, 1], shape) * random.uniform(0.9, 1, shape),
        "positive": lambda shape: random.uniform(0.9, 1, shape),
        "spread": lambda shape: (
            random.standard_normal(shape) * 2.0 ** random.integers(-20, 20, shape)
        ),
    }
    g, units = Graph(), []
    for label, draw in draws.items():
        x, weight = (
            g.input(draw((1, 30, 30, channels))),
            g.constant(draw((32, taps, taps, channels))),
        )
        g.output(label, conv2d(x, weight, g.constant(np.zeros(32)), Window(pad=(taps // 2,) * 4)))
        units.append(2.0**-24 * np.abs(x.data).max() * np.abs(weight.data).sum((1, 2, 3)))
    harness = Harness(TARGETS[0], tmp_path)
    assert count_winograd(harness, g.mlir()) == len(draws)

    results = run(harness.compile(g.mlir()), g.input_arrays(), len(draws))
    terms = taps * taps * channels
    for (label, y), actual, unit in zip(g.outputs.items(), results, units, strict=True):
        error = (actual - y.data) / unit
        assert np.abs(error).max() <= min(int(documented[1]), 2 * terms), label
        assert np.mean(error**2) <= 1.6 * terms, label
