"""Networks with the layers of a vision transformer and of ResNet-50, but fewer and narrower."""

from devtools.graph import Dynamic, Graph, Value, layers
from devtools.graph.elementwise import relu
from devtools.graph.movement import concat, reshape, slice_
from devtools.graph.window import Window, avg_pool2d, conv2d, max_pool2d


def _convolve(x: Value, features: int, size: int, stride: int = 1, padded: bool = True) -> Value:
    g, channels = x.graph, x.data.shape[-1]
    weight = g.weight(features, size, size, channels, scale=(size * size * channels) ** -0.5)
    pad = size // 2 if padded else 0
    return conv2d(x, weight, g.weight(features), Window((stride, stride), (pad, pad, pad, pad)))


def vision_transformer(blocks: int) -> str:
    """ViT-Tiny's sizes. No vector divides its 197 tokens."""
    g = Graph()
    patches = _convolve(g.random(1, 224, 224, 3), 192, 16, stride=16, padded=False)
    x = concat([g.weight(1, 1, 192), reshape(patches, 1, 196, 192)], 1) + g.weight(1, 197, 192)
    for _ in range(blocks):
        x = layers.transformer_block(x, heads=3)
    g.output("classes", layers.linear(slice_(x, [0, 0, 0], [1, 1, 192]), 100))
    return g.mlir()


def resnet(stages: int, batch: int) -> str:
    """A stem, and then stages of two bottlenecks, each of which halves the image."""
    g = Graph()
    x = relu(_convolve(g.random(Dynamic(1), 129, 129, 3), 16, 7, stride=2))
    x = max_pool2d(x, (3, 3), Window((2, 2), (1, 1, 1, 1)))
    for width in (16 << stage for stage in range(stages)):
        for stride in (2, 1):
            y = relu(_convolve(relu(_convolve(x, width, 1)), width, 3, stride))
            shortcut = _convolve(x, 4 * width, 1, stride) if stride == 2 else x
            x = relu(_convolve(y, 4 * width, 1) + shortcut)
    side, channels = x.data.shape[2:]
    features = reshape(avg_pool2d(x, (side, side), Window()), -1, channels)
    g.output("classes", layers.fully_connected(features, 100))
    # The graph computes its answer as it goes, which for one image is quick.
    return g.mlir().replace("tensor<?x", f"tensor<{batch}x")
