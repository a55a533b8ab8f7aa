"""Random TOSA graphs, which put ops side by side that no written test does."""

import numpy as np

from devtools.fuzz import floats, integers, shapes
from devtools.fuzz.pool import SIZES, Pool
from devtools.fuzz.sample import Sample
from devtools.graph import Value
from devtools.graph.elementwise import unary

STEPS = 12
MAX_ELEMENTS = 400_000
LONG_ROWS = (20_011, 70_001, 131_072)
"""Around the length at which a row is split between threads."""
LONG_ROW_STEPS: list[shapes.Step] = [
    floats.unary,
    floats.binary,
    floats.row,
    floats.row,
    shapes.view,
    shapes.choose,
]

MAX_MAGNITUDE = 8


def _tame(y: Value) -> Value:
    """Keeps floats near 1, so that an absolute tolerance means something."""
    is_large = np.abs(y.data[np.isfinite(y.data)]).max(initial=0) > MAX_MAGNITUDE
    return unary("tanh", y) if y.element.startswith("f") and is_large else y


def generate(seed: int) -> Sample:
    pool = Pool(seed)
    has_integers = pool.chance(0.4)
    has_long_rows = not has_integers and pool.chance(0.1)
    first = "i8" if has_integers and pool.chance() else pool.floats[0]
    sizes = [pool.random.choice(SIZES[:6]), pool.size(), pool.random.choice(SIZES)]
    if has_long_rows:
        sizes = [1, pool.random.randint(1, 3), pool.random.choice(LONG_ROWS)]
    pool.values.append(pool.activation(*pool.random.sample(sizes, 3), element=first))
    unread: set[Value] = set()
    for _ in range(STEPS):
        x = pool.random.choice(pool.values[-3:])
        if has_long_rows:
            steps = LONG_ROW_STEPS
        elif not x.element.startswith("f"):
            steps = integers.STEPS + shapes.STEPS
        elif has_integers and pool.is_exact(x):
            steps = floats.STEPS + shapes.STEPS + floats.QUANTISING_STEPS
        else:
            steps = floats.STEPS + shapes.STEPS
        with np.errstate(all="ignore"):
            y = _tame(pool.random.choice(steps)(pool, x))
        if y.data.size <= MAX_ELEMENTS:
            pool.values.append(y)
            unread = unread - {x} | {y}
    outputs = [y for y in pool.values if y in unread or pool.chance(0.15)]
    return Sample(pool.graph, outputs, 3e-2 if "f16" in pool.floats else 1e-4)
