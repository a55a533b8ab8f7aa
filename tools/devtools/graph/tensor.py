"""The tensor dialect, which takes dynamic sizes where TOSA does not."""

from collections.abc import Sequence

import numpy as np

from devtools.graph.core import DTYPES, Graph, Value, tensor_type


class Index(int):
    """An `index` that the model computes, and that has this value in one call."""

    name: str


Size = int | Index


def index(graph: Graph, text: str, value: int) -> Index:
    result = Index(value)
    result.name = graph.define(text)
    return result


def index_input(graph: Graph, value: int) -> Index:
    """Adds an input that holds an index."""
    x = graph.input(value, "i32")
    element = graph.define(f"tensor.extract {x.name}[] : {x.type}")
    return index(graph, f"arith.index_cast {element} : i32 to index", value)


def sizes_of(x: Value) -> list[Size]:
    def dim(axis: int) -> Index:
        number = x.graph.define(f"arith.constant {axis} : index")
        return index(x.graph, f"tensor.dim {x.name}, {number} : {x.type}", x.data.shape[axis])

    return [dim(axis) if size is None else size for axis, size in enumerate(x.shape)]


def scalar(like: Value, value: float) -> str:
    """Returns the name of a constant with the element type of `like`."""
    bits = np.array(value, DTYPES[like.element]).byteswap().tobytes().hex()
    literal = f"0x{bits}" if like.element.startswith("f") else int(value)
    return like.graph.define(f"arith.constant {literal} : {like.element}")


def _declared(sizes: Sequence[Size]) -> list[int | None]:
    return [None if isinstance(size, Index) else size for size in sizes]


def _listed(sizes: Sequence[Size]) -> str:
    return f"[{', '.join(n.name if isinstance(n, Index) else str(n) for n in sizes)}]"


def empty(like: Value, sizes: Sequence[Size] | None = None, element: str = "") -> Value:
    """A fresh destination, by default with the sizes and the element type of `like`."""
    sizes, element = sizes_of(like) if sizes is None else sizes, element or like.element
    dynamic = ", ".join(size.name for size in sizes if isinstance(size, Index))
    text = f"tensor.empty({dynamic}) : {tensor_type(_declared(sizes), element)}"
    return like.graph.emit(text, np.zeros(sizes), _declared(sizes), element)


def cast(x: Value, *shape: int | None) -> Value:
    text = f"tensor.cast {x.name} : {x.type} to {tensor_type(shape, x.element)}"
    return x.graph.emit(text, x.data, shape, x.element)


def _groups(rank: int, axis: int) -> list[list[int]]:
    """The axes of a tensor of `rank`, with `axis` and the next together."""
    return [[i, i + 1] if i == axis else [i] for i in range(rank) if i != axis + 1]


def collapse(x: Value, axis: int) -> Value:
    """Merges `axis` with the next."""
    groups, (outer, inner) = _groups(x.rank, axis), x.data.shape[axis : axis + 2]
    data = x.data.reshape(*x.data.shape[:axis], outer * inner, *x.data.shape[axis + 2 :])
    shape = [
        None if any(x.shape[i] is None for i in group) else size
        for group, size in zip(groups, data.shape, strict=True)
    ]
    text = (
        f"tensor.collapse_shape {x.name} {groups} : {x.type} into {tensor_type(shape, x.element)}"
    )
    return x.graph.emit(text, data, shape, x.element)


def expand(x: Value, axis: int, inner: int) -> Value:
    """Splits `axis` in two, the second of size `inner`."""
    sizes = sizes_of(x)
    whole = sizes[axis]
    outer = whole // inner
    if isinstance(whole, Index):
        divisor = x.graph.define(f"arith.constant {inner} : index")
        outer = index(x.graph, f"arith.divui {whole.name}, {divisor} : index", outer)
    sizes[axis : axis + 1] = [outer, inner]
    layout = f"{_groups(x.rank + 1, axis)} output_shape {_listed(sizes)}"
    types = f"{x.type} into {tensor_type(_declared(sizes), x.element)}"
    text = f"tensor.expand_shape {x.name} {layout} : {types}"
    return x.graph.emit(text, x.data.reshape(sizes), _declared(sizes), x.element)


def _place(
    start: Sequence[Size], sizes: Sequence[Size], steps: Sequence[int] | None
) -> tuple[str, tuple[slice, ...]]:
    steps = steps or [1] * len(start)
    where = (slice(s, s + n * k, k) for s, n, k in zip(start, sizes, steps, strict=True))
    return " ".join(map(_listed, (start, sizes, steps))), tuple(where)


def extract_slice(
    x: Value, start: Sequence[Size], sizes: Sequence[Size], steps: Sequence[int] | None = None
) -> Value:
    place, where = _place(start, sizes, steps)
    types = f"{x.type} to {tensor_type(_declared(sizes), x.element)}"
    text = f"tensor.extract_slice {x.name}{place} : {types}"
    return x.graph.emit(text, x.data[where], _declared(sizes), x.element)


def insert_slice(
    part: Value, x: Value, start: Sequence[Size], steps: Sequence[int] | None = None
) -> Value:
    """If `part` has too few axes, the leading ones are 1."""
    place, where = _place(start, [1] * (x.rank - part.rank) + sizes_of(part), steps)
    data = x.data.copy()
    data[where] = part.data
    text = f"tensor.insert_slice {part.name} into {x.name}{place} : {part.type} into {x.type}"
    return x.graph.emit(text, data, x.shape, x.element)


def pad(x: Value, low: Sequence[Size], high: Sequence[Size], value: float = 0) -> Value:
    amounts = list(zip(low, high, strict=True))
    data = np.pad(x.data, amounts, constant_values=value)
    shape = [
        None if size is None or None in _declared(pair) else padded
        for size, pair, padded in zip(x.shape, amounts, data.shape, strict=True)
    ]
    indices = ", ".join(f"%at{axis}: index" for axis in range(x.rank))
    text = f"""tensor.pad {x.name} low{_listed(low)} high{_listed(high)} {{
  ^bb0({indices}):
    tensor.yield {scalar(x, value)} : {x.element}
  }} : {x.type} to {tensor_type(shape, x.element)}"""
    return x.graph.emit(text, data, shape, x.element)


def concat(values: Sequence[Value], axis: int) -> Value:
    """A size of the result is static if any input has it so; along `axis`, if all do."""
    data = np.concatenate([x.data for x in values], axis)
    shape = [
        None if (any if i == axis else all)(x.shape[i] is None for x in values) else size
        for i, size in enumerate(data.shape)
    ]
    first = values[0]
    types = f"({', '.join(x.type for x in values)}) -> {tensor_type(shape, first.element)}"
    text = f"tensor.concat dim({axis}) {', '.join(x.name for x in values)} : {types}"
    return first.graph.emit(text, data, shape, first.element)
