"""Random graphs of linalg and tensor ops: any rank, any layout, and dynamic sizes."""

import random
from collections.abc import Iterable, Sequence

import numpy as np

from devtools.fuzz.sample import Sample
from devtools.graph import Array, Dynamic, Graph, Value, linalg, tensor
from devtools.graph.linalg import fill, generic
from devtools.graph.tensor import empty, sizes_of

SIZES = (1, 1, 2, 3, 4, 6, 8, 8, 16, 17, 32)
LOOPS = "abcdefgh"
MAX_RANK, MAX_ELEMENTS = 4, 20000
STEPS = 24


def listed(axes: Iterable[str]) -> str:
    return ", ".join(axes)


def spread(data: Array, axes: str, loops: str) -> Array:
    """Gives `data`, whose axes are the loops `axes`, one axis for each of `loops`."""
    ordered = np.einsum(f"{axes}->{''.join(loop for loop in loops if loop in axes)}", data)
    return np.expand_dims(ordered, [i for i, loop in enumerate(loops) if loop not in axes])


class Grower:
    """Every step is continuous and keeps values near 1, so rounding errors stay small."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.graph = Graph(seed)
        self.dynamic_share = self.random.choice([0, 0, 0.3, 0.8])
        self.values = [self.fresh(self.random.choices(SIZES, k=3), weights=False)]
        self.unread: set[Value] = set()

    def grow(self) -> Sample:
        for _ in range(STEPS):
            self.step()
        outputs = [y for y in self.values if y in self.unread or self.chance(0.1)]
        return Sample(self.graph, outputs, 1e-4)

    def step(self) -> Value:
        steps = [self.map] * 5 + [self.reshape] * 3 + [self.transpose] * 2
        steps += [self.slice, self.assemble, self.reduce, self.product, self.window, self.softmax]
        steps += [self.branch] * (self.random.random() < 0.5)
        x = self.random.choice([x for x in self.values if x.rank > 0][-3:])
        y = self.random.choice(steps)(x)
        if y.data.size <= MAX_ELEMENTS:
            self.unread = self.unread - {x} | {y}
            self.values.append(y)
        return y

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def shuffled(self, loops: str, count: int | None = None) -> str:
        return "".join(self.random.sample(loops, len(loops) if count is None else count))

    def layout(self, loops: str) -> str:
        return self.shuffled(loops) if self.chance(0.25) else loops

    def fresh(self, sizes: Sequence[int], scale: float = 1, weights: bool = True) -> Value:
        if weights and self.chance():
            return self.graph.weight(*map(int, sizes), scale=scale)
        declared = (Dynamic(n) if self.chance(self.dynamic_share) else int(n) for n in sizes)
        return self.graph.random(*declared, scale=scale)

    def operand(self, extents: dict[str, int]) -> tuple[Value, str]:
        """Returns a value and the loops that index it, an earlier one if its sizes fit."""
        for y in self.random.sample(self.values[-8:], min(len(self.values), 5)):
            axes = ""
            for size in y.data.shape:
                fits = [loop for loop in extents if extents[loop] == size and loop not in axes]
                axes += self.random.choice(fits or [""])
            if len(axes) == y.rank:
                return y, axes
        axes = self.layout("".join(loop for loop in extents if self.chance(0.7)))
        return self.fresh([extents[loop] for loop in axes]), axes

    def map(self, x: Value) -> Value:
        axes = LOOPS[: x.rank]
        sizes = dict(zip(axes, sizes_of(x), strict=True))
        if x.rank < MAX_RANK and self.chance(0.1):
            sizes["z"] = self.random.choice(SIZES)
        loops = self.layout("".join(sizes))
        other, other_axes = self.operand(sizes)
        left, right = spread(x.data, axes, loops), spread(other.data, other_axes, loops)
        body = "%first = arith.addf %x0, %x1 : f32\n"
        first = np.broadcast_to(left + right, [sizes[loop] for loop in loops])
        if self.chance(0.3):
            loop = self.random.choice(loops)
            body += linalg.position(loops.index(loop), "at")
            body += "%bent = math.cos %at : f32\n"
            second = spread(np.cos(np.arange(sizes[loop])), loop, loops) * first
        else:
            body += "%bent = math.tanh %x0 : f32\n"
            second = np.tanh(left) * first
        body += "%product = arith.mulf %bent, %first : f32\n %second = math.tanh %product : f32\n"
        results = {"%second": np.tanh(second)} | ({"%first": first} if self.chance(0.2) else {})
        layouts = [self.layout("".join(sizes)) for _ in results]
        y, *more = generic(
            loops,
            [(x, listed(axes)), (other, listed(other_axes))],
            [(empty(x, [sizes[loop] for loop in at]), listed(at)) for at in layouts],
            f"{body} linalg.yield {listed(results)} : {listed(['f32'] * len(results))}",
            *(spread(data, loops, at) for data, at in zip(results.values(), layouts, strict=True)),
        )
        self.values += more
        return y

    def reshape(self, x: Value) -> Value:
        if self.chance(0.1):
            return tensor.cast(x, *(None if self.chance() else n for n in x.data.shape))
        if x.rank >= MAX_RANK or (x.rank > 1 and self.chance()):
            return tensor.collapse(x, self.random.randrange(x.rank - 1))
        axis = self.random.randrange(x.rank)
        divisors = [n for n in range(1, 40) if x.data.shape[axis] % n == 0]
        return tensor.expand(x, axis, self.random.choice(divisors))

    def transpose(self, x: Value) -> Value:
        order, sizes = self.random.sample(range(x.rank), x.rank), sizes_of(x)
        out = empty(x, [sizes[axis] for axis in order])
        return linalg.named(
            "transpose", [x], out, x.data.transpose(order), f"permutation = {order}"
        )

    def part(self, x: Value) -> tuple[list[int], list[int], list[int]]:
        """Returns the starts, sizes and steps of a slice of `x`."""
        places = []
        for size in sizes_of(x):
            step = self.random.choice([1, 1, 2])
            count = self.random.randint((size + 3) // 4, (size + step - 1) // step)
            start = self.random.randrange(size - (count - 1) * step)
            places.append((0, size, 1) if self.chance() else (start, count, step))
        starts, sizes, steps = map(list, zip(*places, strict=True))
        return starts, sizes, steps

    def slice(self, x: Value) -> Value:
        return tensor.extract_slice(x, *self.part(x))

    def assemble(self, x: Value) -> Value:
        match self.random.randrange(3):
            case 0:
                low, high = (self.random.choices([0, 0, 1, 3], k=x.rank) for _ in range(2))
                return tensor.pad(x, low, high, 0.5)
            case 1:
                return tensor.concat(
                    [x, self.fresh(x.data.shape), x], self.random.randrange(x.rank)
                )
        start, sizes, steps = self.part(x)
        return tensor.insert_slice(self.fresh(sizes), x, start, steps)

    def reduce(self, x: Value) -> Value:
        axes = "".join(loop.upper() if self.chance(0.4) else loop for loop in LOOPS[: x.rank])
        sizes = dict(zip(axes, sizes_of(x), strict=True))
        kept = self.layout("".join(filter(str.islower, axes)))
        shape = [sizes[loop] for loop in kept]
        init = self.fresh(shape) if self.chance(0.3) else fill(x, -0.25, shape)
        terms = spread(x.data, axes, kept + "".join(filter(str.isupper, axes)))
        terms = terms.reshape(*init.data.shape, -1)
        if self.chance():
            share = 1 / terms.shape[-1]
            body = f"%term = arith.mulf %x0, {tensor.scalar(x, share)} : f32\n"
            body += "%next = arith.addf %y0, %term : f32"
            data = init.data + terms.mean(-1)
        else:
            body, data = (
                "%next = arith.maximumf %x0, %y0 : f32",
                np.maximum(init.data, terms.max(-1)),
            )
        ins, outs = [(x, listed(axes))], [(init, listed(kept))]
        return generic(self.layout(axes), ins, outs, f"{body}\n linalg.yield %next : f32", data)[0]

    def product(self, x: Value) -> Value:
        axes = LOOPS[: x.rank]
        sizes = dict(zip(axes, x.data.shape, strict=True)) | {"z": self.random.choice(SIZES)}
        shared = self.shuffled(axes, self.random.randint(1, min(x.rank, 3)))
        summed = shared[: self.random.randint(1, len(shared))]
        other = self.shuffled(shared + "z")
        weight = self.fresh([sizes[n] for n in other], np.prod([sizes[n] for n in summed]) ** -0.5)
        result = self.layout("".join(loop for loop in sizes if loop not in summed))
        order = self.shuffled("".join(sizes))
        return linalg.einsum(f"{axes},{other}->{result}", x, weight, order=order)

    def window(self, x: Value) -> Value:
        """Slides taps along up to two axes, wherever they lie."""
        axes, sizes = LOOPS[: x.rank], sizes_of(x)
        sliding = self.shuffled(axes, self.random.randint(1, min(x.rank, 2)))
        low, high = ([self.random.randint(0, 4) * (a in sliding) for a in axes] for _ in range(2))
        padded = tensor.pad(x, low, high)
        indices, patches, taps = list(axes), padded.data, []
        for loop in sliding:
            axis, stride, dilation = axes.index(loop), *self.random.choices([1, 1, 2, 3], k=2)
            room = patches.shape[axis] - 1
            taps.append(self.random.randint(0, min(room // dilation, 4)) + 1)
            sizes[axis] = (room - (taps[-1] - 1) * dilation) // stride + 1
            indices[axis] = f"{loop} * {stride} + {loop.upper()} * {dilation}"
            at = np.arange(sizes[axis])[:, None] * stride + np.arange(taps[-1]) * dilation
            patches = np.moveaxis(patches.take(at, axis), axis + 1, -1)
        window, result = sliding.upper(), axes
        if x.rank < MAX_RANK and self.chance():
            window, result, filters = window + "z", axes + "z", self.random.choice(SIZES)
            taps, sizes = [*taps, filters], [*sizes, filters]
        weight = self.fresh(taps, 0.4)
        return generic(
            result + sliding.upper(),
            [(padded, listed(indices)), (weight, listed(window))],
            [(fill(x, 0, sizes), listed(result))],
            linalg.multiply_add("f32"),
            np.einsum(f"{axes}{sliding.upper()},{window}->{result}", patches, weight.data),
        )[0]

    def softmax(self, x: Value) -> Value:
        return linalg.softmax(x, self.random.randrange(x.rank))

    def branch(self, x: Value) -> Value:
        """Takes some steps in a region, which reads whatever it likes from outside."""

        def build() -> Value:
            for _ in range(3):
                self.step()
            y, axes = self.values[-1], listed(LOOPS[: x.rank])
            corner = ", ".join([str(n - 1) for n in y.data.shape])
            body = "%sum = arith.addf %x0, %x1 : f32\n linalg.yield %sum : f32"
            ins, data = [(x, axes), (y, corner)], x.data + y.data.ravel()[-1]
            return generic(LOOPS[: x.rank], ins, [(empty(x), axes)], body, data)[0]

        flag = self.graph.input(True, "i1")
        taken = self.graph.define(f"tensor.extract {flag.name}[] : {flag.type}")
        outside = list(self.values), set(self.unread)
        ops, y = self.graph.region(build)
        self.values, self.unread = outside
        text = f"""scf.if {taken} -> {x.type} {{
{ops}    scf.yield {y.name} : {x.type}
  }} else {{
    scf.yield {x.name} : {x.type}
  }}"""
        return self.graph.emit(text, y.data, x.shape, "f32")


def generate(seed: int) -> Sample:
    return Grower(seed).grow()
