"""Writes a model as MLIR and computes its answer in float64 alongside.

g = Graph()
x = g.random(3, 17)
g.output("softmax", layers.softmax(x * 0.5 + g.weight(1, 17)))
g.mlir(), g.input_arrays(), g.outputs
"""

from devtools.graph.core import Array, Dynamic, Graph, Value

__all__ = ["Array", "Dynamic", "Graph", "Value"]
