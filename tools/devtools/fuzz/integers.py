"""Steps that compute with integers, within the ranges where TOSA defines the result."""

import numpy as np

from devtools.fuzz.floats import locate
from devtools.fuzz.pool import Pool
from devtools.fuzz.shapes import Step, as_image, choose_window, from_image
from devtools.graph import Value, integer, window
from devtools.graph import elementwise as ew
from devtools.graph.reduction import matmul, reduce


def _magnitude_bits(x: Value) -> int:
    return int(np.abs(x.data.astype(np.int64)).max()).bit_length()


def rescale(pool: Pool, x: Value, element: str | None = None) -> Value:
    """Scales the largest element to a little beyond the range of i8."""
    random, graph = pool.random, pool.graph
    count = random.choice([1, x.data.shape[2]])
    bits = 31 if pool.chance(0.8) else 15
    multiplier = [random.randrange(1 << (bits - 1), 1 << bits) for _ in range(count)]
    shift = [bits + _magnitude_bits(x) - random.randint(5, 8) for _ in range(count)]
    element = element or random.choice(["i8", "i8", "i16", "i32"])
    before, after = (random.randint(-128, 127) * (e == "i8") for e in (x.element, element))
    return integer.rescale(
        x,
        element,
        graph.constant(multiplier, f"i{bits + 1}"),
        graph.constant(shift, "i8"),
        (before, after),
        "DOUBLE_ROUND" if bits == 31 and pool.chance() else "SINGLE_ROUND",
    )


def _as_i8(pool: Pool, x: Value) -> Value:
    return x if x.element == "i8" else rescale(pool, x, "i8")


def _as_small_i32(pool: Pool, x: Value) -> Value:
    """Leaves room for a product, or for a sum along an axis."""
    x = x if _magnitude_bits(x) < 15 else rescale(pool, x, "i32")
    return x if x.element == "i32" else ew.cast(x, "i32")


def bitwise(pool: Pool, x: Value) -> Value:
    if pool.chance():
        op = pool.random.choice(list(integer.BINARY))
        return x.combine(op, pool.partner(x), integer.BINARY[op])
    width = x.data.shape[2]
    amounts = pool.random.choices(range(8 * x.data.itemsize), k=width)
    amount = pool.graph.input(np.reshape(amounts, (1, 1, width)), x.element)
    if pool.chance():
        return integer.arithmetic_right_shift(x, amount, pool.chance())
    op = pool.random.choice(list(integer.SHIFTS))
    return x.combine(op, amount, integer.SHIFTS[op])


def arithmetic(pool: Pool, x: Value) -> Value:
    x = _as_small_i32(pool, x)
    other = _as_small_i32(pool, pool.partner(x))
    match pool.random.randrange(6):
        case 0:
            divisor = ew.select(ew.equal(other, 0), other.lift(7), other)
            return x.combine("intdiv", divisor, lambda a, b: np.trunc(a / b))
        case 1:
            return reduce("sum", x, pool.random.randrange(3))
        case 2:
            return integer.clz(x)
    return pool.random.choice([Value.__add__, Value.__sub__, Value.__mul__])(x, other)


def convert(pool: Pool, x: Value) -> Value:
    match pool.random.randrange(4):
        case 0:
            return ew.cast(x, pool.random.choice(["i8", "i16", "i32"]))
        case 1:
            return integer.table(_as_i8(pool, x), pool.parameter(256, element="i8"))
        case 2:
            return ew.clamp(_as_i8(pool, x), -100, 50)
    return pool.picked(ew.cast(_as_i8(pool, x), pool.floats[0]) * (1 / 64))


def contract(pool: Pool, x: Value) -> Value:
    x = _as_i8(pool, x)
    (batch, _, depth), size = x.data.shape, pool.size()
    zero_points = pool.random.randint(-128, 127), pool.random.choice([0, 0, -128, 7])
    if pool.chance(0.4):
        return matmul(x, pool.operand(batch, depth, size, element="i8"), zero_points)
    kernel, how = choose_window(pool, x, True)
    if pool.chance():
        convolve, filters, sizes = window.conv2d, size, (size, *kernel, depth)
    else:
        convolve, filters, sizes = window.depthwise_conv2d, depth, (*kernel, depth, 1)
    weight, bias = pool.parameter(*sizes, element="i8"), pool.parameter(filters, element="i32")
    return from_image(convolve(as_image(x), weight, bias, how, zero_points))


STEPS: list[Step] = [rescale, bitwise, arithmetic, arithmetic, convert, convert, contract, contract]
STEPS += [locate]
