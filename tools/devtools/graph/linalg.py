"""What TOSA cannot say, written in linalg."""

from collections.abc import Sequence

import numpy as np

from devtools.graph.core import Array, Value
from devtools.graph.tensor import Size, empty, scalar, sizes_of


def _typed(values: Sequence[Value]) -> str:
    return f"{', '.join(x.name for x in values)} : {', '.join(x.type for x in values)}"


def fill(like: Value, value: float, sizes: Sequence[Size] | None = None) -> Value:
    """A constant tensor with the element type of `like`, and by default its sizes."""
    out = empty(like, sizes)
    element = f"{scalar(like, value)} : {like.element}"
    text = f"linalg.fill ins({element}) outs({_typed([out])}) -> {out.type}"
    return like.graph.emit(text, np.full(out.data.shape, value), out.shape, out.element)


def named(op: str, ins: Sequence[Value], out: Value, data: Array, suffix: str = "") -> Value:
    """Applies `linalg.<op>`, whose answer is `data`. `suffix` stands for the result type."""
    text = f"linalg.{op} ins({_typed(ins)}) outs({_typed([out])}) {suffix or f'-> {out.type}'}"
    return out.graph.emit(text, data, out.shape, out.element)


def accumulate(op: str, ins: Sequence[Value], data: Array) -> Value:
    """Applies `linalg.<op>` to a destination of zeros; `data` is its answer."""
    return named(op, ins, fill(ins[0], 0, data.shape), data)


def softmax(x: Value, axis: int) -> Value:
    exponentials = np.exp(x.data - x.data.max(axis, keepdims=True, initial=-np.inf))
    data = exponentials / exponentials.sum(axis, keepdims=True)
    return named(f"softmax dimension({axis})", [x], empty(x), data)


def position(loop: int, name: str) -> str:
    """The lines of a body that give the index of `loop` the name `%name`, as an f32."""
    return f"""%{name}_index = linalg.index {loop} : index
    %{name}_i32 = arith.index_cast %{name}_index : index to i32
    %{name} = arith.sitofp %{name}_i32 : i32 to f32\n"""


def multiply_add(element: str) -> str:
    """The body of a contraction."""
    return f"""%product = arith.mul{element[0]} %x0, %x1 : {element}
    %sum = arith.add{element[0]} %y0, %product : {element}
    linalg.yield %sum : {element}"""


def generic(
    loops: str,
    ins: Sequence[tuple[Value, str]],
    outs: Sequence[tuple[Value, str]],
    body: str,
    *data: Array,
) -> list[Value]:
    """Writes a `linalg.generic`, whose answers are `data`.

    `loops` has a letter for each loop, a capital if it reduces. Each operand comes with its
    indices, such as "i, j + K". `body` calls the inputs %x0, %x1, ... and the outputs %y0, ...
    """
    inputs, outputs = [x for x, _ in ins], [y for y, _ in outs]
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({at})>" for _, at in [*ins, *outs])
    kinds = ", ".join('"reduction"' if loop.isupper() else '"parallel"' for loop in loops)
    arguments = [f"%x{i}: {x.element}" for i, x in enumerate(inputs)]
    arguments += [f"%y{i}: {y.element}" for i, y in enumerate(outputs)]
    text = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
      {f"ins({_typed(inputs)})" if inputs else ""} outs({_typed(outputs)}) {{
  ^bb0({", ".join(arguments)}):
    {body}
  }} -> ({", ".join(y.type for y in outputs)})"""
    return outputs[0].graph.emit_many(text, outputs, data)


def einsum(equation: str, a: Value, b: Value, init: Value | None = None, order: str = "") -> Value:
    """Adds a contraction such as `mk,nk->mn` to `init`, with its loops in `order`."""
    operands, result = equation.split("->")
    left, right = operands.split(",")
    sizes = dict(zip(left + right, sizes_of(a) + sizes_of(b), strict=True))
    init = init or fill(a, 0, [sizes[loop] for loop in result])

    def spell(loops: str) -> list[str]:
        return [loop if loop in result else loop.upper() for loop in loops]

    return generic(
        "".join(spell(order or "".join(dict.fromkeys(result + left + right)))),
        [(a, ", ".join(spell(left))), (b, ", ".join(spell(right)))],
        [(init, ", ".join(result))],
        multiply_add(a.element),
        init.data + np.einsum(equation, a.data, b.data),
    )[0]
