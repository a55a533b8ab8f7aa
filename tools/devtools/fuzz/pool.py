"""The values of a growing TOSA graph, and where new operands come from."""

import random

import numpy as np

from devtools.graph import Dynamic, Graph, Value

SIZES = (1, 2, 3, 5, 8, 13, 16, 17, 33)
LARGE_SIZES = (64, 67, 131, 300)
"""Past a register tile, and enough for several tasks."""
_SPECIAL = (np.nan, np.inf, -np.inf, -np.inf, -0.0, 0.0)


class Pool:
    """Every value has rank 3. The seed decides which features a graph has at all."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.graph = Graph(seed)
        self.dynamic_share = self.random.choice([0, 0, 0.3, 0.8])
        self.has_special_values = self.chance(0.25)
        self.floats = self.random.choice([["f32"], ["f32"], ["f32"], ["f16"], ["f16", "f32"]])
        self.sizes = SIZES + (LARGE_SIZES if self.chance(0.3) else ())
        self.values: list[Value] = []
        self.exact: set[Value] = set()
        """Floats that no rounding has touched. Only they may meet a discontinuous op."""

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def size(self) -> int:
        return self.random.choice(self.sizes)

    def input(self, *sizes: int, element: str, scale: float = 1) -> Value:
        declared = (Dynamic(n) if self.chance(self.dynamic_share) else n for n in sizes)
        x = self.graph.random(*declared, element=element, scale=scale)
        self.exact.add(x)
        return x

    def activation(self, *sizes: int, element: str) -> Value:
        """An input that may hold special values; few, since a product spreads each of them."""
        x = self.input(*sizes, element=element)
        if self.has_special_values and element.startswith("f"):
            for value in self.random.choices(_SPECIAL, k=3):
                x.data.flat[self.random.randrange(x.data.size)] = value
        return x

    def parameter(self, *sizes: int, element: str, scale: float = 1) -> Value:
        """A weight, or an input of a static shape."""
        draw = self.random.choice([self.graph.random, self.graph.weight])
        x = draw(*sizes, element=element, scale=scale)
        self.exact.add(x)
        return x

    def operand(self, *sizes: int, element: str, scale: float = 1) -> Value:
        draw = self.random.choice([self.input, self.parameter])
        return draw(*sizes, element=element, scale=scale)

    def partner(self, x: Value) -> Value:
        """An earlier value or a new one, which broadcasts to the shape of `x`."""
        earlier = [
            y
            for y in self.values
            if y.element == x.element
            and all(m in (1, n) for m, n in zip(y.data.shape, x.data.shape, strict=True))
        ]
        if earlier and self.chance():
            return self.random.choice(earlier)
        draw = self.random.choice([self.activation, self.parameter])
        return draw(*(self.random.choice([1, n, n]) for n in x.data.shape), element=x.element)

    def is_exact(self, *values: Value) -> bool:
        return all(x in self.exact or not x.element.startswith("f") for x in values)

    def picked(self, y: Value, *sources: Value) -> Value:
        """Notes that each element of `y` is one of `sources`, or a constant."""
        if self.is_exact(*sources):
            self.exact.add(y)
        return y
