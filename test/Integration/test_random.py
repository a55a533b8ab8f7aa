"""Seeded random graphs, which put ops side by side that no other test does."""

import random

import numpy as np
import pytest

from devtools.graph import Graph, Value, layers, movement
from devtools.graph import elementwise as ew
from devtools.graph.reduction import matmul, mean, reduce
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d

SIZES = (1, 2, 3, 5, 8, 13, 16, 17, 33)
STEPS = 14
QUICK_SEEDS, FULL_SEEDS = 4, 150


class Grower:
    """Grows a graph of rank-3 values. Every step is continuous, so rounding errors stay small."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.graph = Graph(seed)
        self.values = [self.graph.random(*self.random.choices(SIZES, k=3))]

    def grow(self) -> Graph:
        steps = [self.unary, self.binary, self.binary, self.view, self.view, self.resize]
        steps += [self.row, self.product, self.window]
        unread = set()
        for _ in range(STEPS):
            x = self.random.choice(self.values[-3:])
            unread.discard(x)
            y = self.random.choice(steps)(x)
            self.values.append(ew.unary("tanh", y) if np.abs(y.data).max() > 10 else y)
            unread.add(self.values[-1])
        for i, value in enumerate(self.values):
            if value in unread or self.random.random() < 0.15:
                self.graph.output(f"value {i} ({value.name})", value)
        return self.graph

    def operand(self, *shape: int, scale: float = 1) -> Value:
        return self.random.choice([self.graph.random, self.graph.weight])(*shape, scale=scale)

    def unary(self, x: Value) -> Value:
        op = self.random.choice(["abs", "erf", "sigmoid", "tanh", "relu"])
        return ew.relu(x) if op == "relu" else ew.unary(op, x)

    def binary(self, x: Value) -> Value:
        fresh = self.operand(*(self.random.choice([1, n]) for n in x.shape))
        earlier = [
            y
            for y in self.values
            if all(m in (1, n) for m, n in zip(y.shape, x.shape, strict=True))
        ]
        op = self.random.choice([Value.__add__, Value.__sub__, Value.__mul__, ew.maximum])
        return op(*self.random.sample([x, self.random.choice([fresh, *earlier])], 2))

    def view(self, x: Value) -> Value:
        match self.random.randrange(4):
            case 0:
                return movement.transpose(x, *self.random.sample(range(3), 3))
            case 1:
                a, b, c = self.random.sample(x.shape, 3)
                return movement.reshape(x, *self.random.choice([(a, b, c), (1, a * b, c)]))
            case 2:
                return movement.reverse(x, self.random.randrange(3))
        sizes = [self.random.randint((n + 1) // 2, n) for n in x.shape]
        start = [self.random.randint(0, n - size) for n, size in zip(x.shape, sizes, strict=True)]
        return movement.slice_(x, start, sizes)

    def resize(self, x: Value) -> Value:
        if self.random.random() < 0.5:
            return movement.concat([x, self.unary(x)], self.random.randrange(3))
        return movement.pad(x, [tuple(self.random.choices(range(3), k=2)) for _ in range(3)], 0.5)

    def row(self, x: Value) -> Value:
        axis = self.random.randrange(3)
        match self.random.randrange(5):
            case 0:
                return layers.softmax(x, axis, self.random.choice(layers.SOFTMAX_SPELLINGS))
            case 1:
                return layers.log_softmax(x, axis)
            case 2:
                return self.random.choice([layers.layer_norm, layers.rms_norm])(x, axis, 0.1)
            case 3:
                return x - mean(x, axis)
        return reduce(self.random.choice(["max", "min"]), x, axis)

    def product(self, x: Value) -> Value:
        batch, _, depth = x.shape
        size = self.random.choice(SIZES)
        if self.random.random() < 0.25:
            return layers.attention(
                x, self.operand(batch, size, depth), self.operand(batch, size, 9)
            )
        return matmul(x, self.operand(batch, depth, size, scale=depth**-0.5))

    def window(self, x: Value) -> Value:
        image, channels = movement.reshape(x, 1, *x.shape), x.shape[2]
        same = Window(pad=(1, 1, 1, 1))
        match self.random.randrange(3):
            case 0:
                filters = self.random.choice(SIZES)
                weight = self.operand(filters, 3, 3, channels, scale=(9 * channels) ** -0.5)
                y = conv2d(image, weight, self.operand(filters), same)
            case 1:
                weight = self.operand(3, 3, channels, 1, scale=1 / 3)
                y = depthwise_conv2d(image, weight, self.operand(channels), same)
            case _:
                y = max_pool2d(image, (3, 3), same)
        return movement.reshape(y, *y.shape[1:])


@pytest.mark.parametrize(
    "seed",
    [pytest.param(s, marks=[] if s < QUICK_SEEDS else pytest.mark.full) for s in range(FULL_SEEDS)],
)
def test_random_graph(harness, seed):
    # Values stay near 1, and a difference of two may be far smaller than its error.
    harness.check(Grower(seed).grow(), absolute=2e-4)
