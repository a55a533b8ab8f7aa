"""Steps that only pick or move elements, of any type."""

from collections.abc import Callable

import numpy as np

from devtools.fuzz.pool import Pool
from devtools.graph import Value, movement
from devtools.graph import elementwise as ew
from devtools.graph.reduction import reduce
from devtools.graph.window import Window, max_pool2d

Step = Callable[[Pool, Value], Value]


def as_image(x: Value) -> Value:
    """Adds a batch axis, and keeps one dynamic size."""
    sizes = list(x.data.shape)
    if None in x.shape:
        sizes[x.shape.index(None)] = -1
    return movement.reshape(x, 1, *sizes)


def from_image(y: Value) -> Value:
    return movement.reshape(y, -1, *y.data.shape[2:])


def choose_window(pool: Pool, x: Value, dilates: bool) -> tuple[tuple[int, int], Window]:
    """Returns a kernel size and a window that fit `x`. Padding is smaller than the kernel."""
    kernel, pad, dilation = [], [], []
    for size in x.data.shape[:2]:
        taps = pool.random.choice([1, 2, 3, 3])
        amounts = [pool.random.randrange(taps) for _ in range(2)]
        room = size + sum(amounts)
        if room < taps:
            amounts[1] = taps - 1
        kernel.append(taps)
        pad += amounts
        dilation.append(2 if dilates and room >= 2 * taps and pool.chance(0.2) else 1)
    rows, columns = pool.random.choices([1, 1, 2], k=2)
    window = Window((rows, columns), (pad[0], pad[1], pad[2], pad[3]), (dilation[0], dilation[1]))
    return (kernel[0], kernel[1]), window


def view(pool: Pool, x: Value) -> Value:
    random = pool.random
    match random.randrange(4):
        case 0:
            y = movement.transpose(x, *random.sample(range(3), 3))
        case 1:
            a, b, c = random.sample(x.data.shape, 3)
            y = movement.reshape(x, *random.choice([(a, b, c), (a, -1, c), (1, -1, c)]))
        case 2:
            y = movement.reverse(x, random.randrange(3))
        case _:
            sizes = [random.randint((n + 1) // 2, n) for n in x.data.shape]
            start = [random.randint(0, n - m) for n, m in zip(x.data.shape, sizes, strict=True)]
            y = movement.slice_(x, start, sizes)
    return pool.picked(y, x)


def assemble(pool: Pool, x: Value) -> Value:
    random, axis = pool.random, pool.random.randrange(3)
    match random.randrange(4):
        case 0:
            sizes = [pool.size() if i == axis else n for i, n in enumerate(x.data.shape)]
            parts = [x, pool.operand(*sizes, element=x.element)]
            y = movement.concat(random.sample(parts, 2), axis)
        case 1:
            y = movement.pad(x, [(random.randrange(3), random.randrange(3)) for _ in range(3)], 1)
        case 2:
            y = movement.tile(x, *(2 if i == axis else 1 for i in range(3)))
        case _:
            batch, rows, _ = x.data.shape
            indices = np.reshape(random.choices(range(rows), k=batch * pool.size()), (batch, -1))
            y = movement.gather(x, pool.graph.input(indices, "i32"))
    return pool.picked(y, x)


def choose(pool: Pool, x: Value) -> Value:
    other = pool.partner(x)
    match pool.random.randrange(3):
        case 0 if pool.is_exact(x, other) and x.element not in ("i8", "i16"):
            y = ew.select(ew.greater(x, other), other, x)
        case 1:
            flags = pool.operand(*(pool.random.choice([1, n]) for n in x.data.shape), element="i1")
            y = ew.select(flags, x, other)
        case _:
            y = pool.random.choice([ew.maximum, ew.minimum])(*pool.random.sample([x, other], 2))
    return pool.picked(y, x, other)


def extreme(pool: Pool, x: Value) -> Value:
    if pool.chance():
        return pool.picked(reduce(pool.random.choice(["max", "min"]), x, pool.size() % 3), x)
    return pool.picked(from_image(max_pool2d(as_image(x), *choose_window(pool, x, False))), x)


STEPS: list[Step] = [view, view, view, assemble, choose, extreme]
