"""What TOSA cannot say, written in linalg."""

import numpy as np

from devtools.graph.core import Array, Graph, Value, tensor_type


def empty(graph: Graph, shape: tuple[int, ...], element: str) -> str:
    """Returns a fresh destination as `name : type`."""
    type_ = tensor_type(shape, element)
    return f"{graph.define(f'tensor.empty() : {type_}')} : {type_}"


def accumulate(op: str, operands: list[Value], data: Array, body: str = "") -> Value:
    """Applies the structured `op` to a destination of zeros; `data` is its answer."""
    graph, element = operands[0].graph, operands[0].element
    type_ = tensor_type(data.shape, element)
    zero = graph.define(f"arith.constant 0.0 : {element}")
    destination = empty(graph, data.shape, element)
    zeros = graph.define(f"linalg.fill ins({zero} : {element}) outs({destination}) -> {type_}")
    ins = f"{', '.join(x.name for x in operands)} : {', '.join(x.type for x in operands)}"
    text = f"{op} ins({ins}) outs({zeros} : {type_}) {body} -> {type_}"
    return graph.emit(text, data, data.shape, element)


def einsum(equation: str, a: Value, b: Value) -> Value:
    """Writes a contraction such as `mk,nk->mn` as a `linalg.generic`."""
    operands, result = equation.split("->")
    loops = list(dict.fromkeys(result + operands.replace(",", "")))
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({', '.join(axes)})>"
        for axes in [*operands.split(","), result]
    )
    kinds = ", ".join('"parallel"' if loop in result else '"reduction"' for loop in loops)
    t = a.element
    body = f"""{{
  ^bb0(%a: {t}, %b: {t}, %sum: {t}):
    %product = arith.mulf %a, %b : {t}
    %next = arith.addf %sum, %product : {t}
    linalg.yield %next : {t}
  }}"""
    op = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    return accumulate(op, [a, b], np.einsum(equation, a.data, b.data), body)
