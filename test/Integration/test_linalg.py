"""linalg as people write it by hand, in the forms that TOSA never lowers to."""

from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from devtools.graph import Dynamic, Graph, layers, tensor
from devtools.graph import elementwise as ew
from devtools.graph.linalg import accumulate, einsum, fill, generic, named, position
from devtools.graph.movement import reshape, transpose
from devtools.graph.tensor import empty, sizes_of

SUM = "%sum = arith.addf %x0, %y0 : f32\n linalg.yield %sum : f32"


@pytest.fixture(params=[int, Dynamic], ids=["static", "dynamic"])
def size(request):
    return request.param


def test_named_products(harness, size):
    g = Graph()
    a, b, v = g.random(size(7), size(19)), g.random(size(19), 9), g.random(size(19))
    m = sizes_of(a)[0]
    c = g.random(size(7), 9)
    g.output("onto an input", named("matmul", [a, b], c, c.data + a.data @ b.data))
    g.output("that input", c)
    g.output("matvec", named("matvec", [a, v], fill(a, 2, [m]), 2 + a.data @ v.data))
    g.output("vecmat", named("vecmat", [v, b], fill(a, 0, [9]), v.data @ b.data))
    g.output("dot", named("dot", [v, v], fill(a, 1, []), 1 + v.data @ v.data))
    p, q = g.weight(3, 5, 4), g.random(3, 4, size(17))
    out = fill(p, 0, [3, 5, sizes_of(q)[2]])
    g.output("constant on the left", named("batch_matmul", [p, q], out, p.data @ q.data))
    g.output("reductions first", einsum("mk,kn->nm", a, b, order="kmn"))
    g.output("with itself", einsum("mk,nk->mn", a, a))
    row, taps = g.random(768), g.weight(5)
    g.output("correlation", accumulate("conv_1d", [row, taps], np.correlate(row.data, taps.data)))
    g.output("outer", einsum("m,n->mn", v, v))
    harness.check_tuned(g)


def test_shared_and_sliced_weights(harness):
    g = Graph()
    x, w = g.random(5, 12), g.weight(24, 40)
    half = tensor.extract_slice(w, [1, 3], [12, 17], [2, 2])
    g.output("strided", einsum("mk,kn->mn", x, half))
    g.output("transposed", einsum("mk,nk->mn", x, tensor.extract_slice(w, [0, 28], [24, 12])))
    g.output("reshaped", einsum("mk,kn->mn", x, reshape(transpose(w, 1, 0), 12, 80)))
    g.output("also added", einsum("mk,kn->mn", g.random(24, 24), w) + w)
    g.output("itself", w)
    harness.check_tuned(g)


def add_mmt4d(g):
    a, b = g.random(13, 10), g.weight(19, 10)

    def pack(x, rows, columns):
        padded = np.pad(x.data, [(0, -x.shape[0] % rows), (0, -x.shape[1] % columns)])
        data = padded.reshape(-1, rows, padded.shape[1] // columns, columns).swapaxes(1, 2)
        out = empty(x, data.shape)
        text = f"""linalg.pack {x.name} padding_value({tensor.scalar(x, 0)} : f32)
          inner_dims_pos = [0, 1] inner_tiles = [{rows}, {columns}]
          into {out.name} : {x.type} -> {out.type}"""
        return g.emit(text, data, data.shape, "f32")

    left, right = pack(a, 4, 3), pack(b, 8, 3)
    data = np.einsum("mkac,nkbc->mnab", left.data, right.data)
    tiles, out = named("mmt4d", [left, right], fill(a, 0, data.shape), data), empty(a, [13, 19])
    text = f"""linalg.unpack {tiles.name} inner_dims_pos = [0, 1] inner_tiles = [4, 8]
      into {out.name} : {tiles.type} -> {out.type}"""
    g.output("mmt4d", g.emit(text, a.data @ b.data.T, out.shape, "f32"))


def test_mmt4d(harness):
    g = Graph()
    add_mmt4d(g)
    harness.check_tuned(g)


def test_mmt4d_of_dynamic_sizes(harness):
    library = harness.compile((Path(__file__).parent / "Inputs/packed-product.mlir").read_text())
    random = np.random.default_rng(0)
    for rows, columns, depth in [(13, 19, 10), (4, 8, 3), (1, 1, 1), (0, 5, 2)]:
        a, b = (random.standard_normal((n, depth), np.float32) for n in (rows, columns))
        expected = a.astype(np.float64) @ b.T
        np.testing.assert_allclose(library.run([a, b], 1, 2)[0], expected, atol=1e-5)


# Op, the layouts of its image, its filter and its result, and the pool that it is, if any.
WINDOWS = [
    ("conv_1d_nwc_wcf", "nwc", "xcf", "nwf", None),
    ("conv_1d_ncw_fcw", "ncw", "fcx", "nfw", None),
    ("conv_2d_nhwc_hwcf", "nhwc", "yxcf", "nhwf", None),
    ("conv_2d_nhwc_fhwc", "nhwc", "fyxc", "nhwf", None),
    ("conv_2d_nchw_fchw", "nchw", "fcyx", "nfhw", None),
    ("conv_3d_ndhwc_dhwcf", "ndhwc", "zyxcf", "ndhwf", None),
    ("depthwise_conv_1d_nwc_wc", "nwc", "xc", "nwc", None),
    ("depthwise_conv_2d_nhwc_hwcm", "nhwc", "yxcf", "nhwcf", None),
    ("depthwise_conv_2d_nchw_chw", "nchw", "cyx", "nchw", None),
    ("pooling_nhwc_sum", "nhwc", "yx", "nhwc", np.sum),
    ("pooling_nchw_max", "nchw", "yx", "nchw", np.max),
    ("pooling_ndhwc_min", "ndhwc", "zyx", "ndhwc", np.min),
]


def random_window(g, random, op, image, kernel, result, pool):
    """Applies `op` to a padded image, with sizes that often put whole windows in the padding."""
    taps = dict(zip("dhw", "zyx", strict=True))
    spatial = [axis for axis in image if axis in taps]
    sizes = {axis: int(random.choice([1, 2, 3, 9, 17])) for axis in "cfdhw"}
    sizes |= {"n": int(random.choice([1, 2]))}
    low, high, stride, dilation = (dict.fromkeys(image, 0) for _ in range(4))
    for axis in spatial:
        sizes[taps[axis]] = int(random.choice([1, 2, 3, 7 if len(spatial) < 3 else 3]))
        stride[axis], dilation[axis] = map(int, random.choice([1, 1, 2, 3], 2))
        low[axis], high[axis] = map(int, random.choice([0, 1, 2, 5], 2))
        span = (sizes[taps[axis]] - 1) * dilation[axis] + 1
        low[axis] += max(span - sizes[axis] - low[axis] - high[axis], 0)
    dynamic = random.choice(["", "", "n", "c", "hw"]) if not pool else random.choice(["", "n"])
    x = g.random(*(Dynamic(sizes[a]) if a in dynamic else sizes[a] for a in image))
    weight = random.choice([g.weight, g.random])(*(sizes[axis] for axis in kernel), scale=0.2)
    padding = {np.max: -np.inf, np.min: np.inf}.get(pool, 0) if random.random() < 0.8 else 0.5
    x = tensor.pad(x, list(low.values()), list(high.values()), padding)

    spans = [(sizes[taps[axis]] - 1) * dilation[axis] + 1 for axis in spatial]
    patches = sliding_window_view(x.data, spans, [image.index(axis) for axis in spatial])
    steps = [stride[axis] or 1 for axis in image] + [dilation[axis] for axis in spatial]
    patches = patches[tuple(slice(None, None, step) for step in steps)]
    window = "".join(taps[axis] for axis in spatial)
    start = {np.max: -9, np.min: 9}.get(pool, 0)
    if pool:
        data = pool(patches, tuple(range(len(image), patches.ndim)), initial=start)
    else:
        data = np.einsum(f"{image}{window},{kernel}->{result}", patches, weight.data)
    shape = [sizes_of(x)[0], *data.shape[1:]]
    for i, axis in enumerate(result):
        if axis in dynamic and axis in spatial:
            padded = sizes_of(x)[image.index(axis)].name
            count = f"(n - {spans[spatial.index(axis)]}) floordiv {stride[axis]} + 1"
            text = f"affine.apply affine_map<()[n] -> ({count})>()[{padded}]"
            shape[i] = tensor.index(g, text, shape[i])
    attributes = ", ".join(
        f"{name} = dense<{[values[axis] for axis in spatial]}> : tensor<{len(spatial)}xi64>"
        for name, values in (("strides", stride), ("dilations", dilation))
    )
    y = named(f"{op} {{{attributes}}}", [x, weight], fill(x, start, shape), data)
    return ew.relu(y) if random.random() < 0.5 else y


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.full) for s in range(1, 20))]
)
def test_named_windows(harness, seed):
    g, random = Graph(seed), np.random.default_rng(seed)
    for window in WINDOWS:
        g.output(window[0], random_window(g, random, *window))
    harness.check(g, absolute=1e-5)


def test_reduce_broadcast_and_map(harness, size):
    g = Graph()
    x, start = g.random(size(3), 5, size(19)), g.random(5)
    suffix = "dimensions = [0, 2] (%x0: f32, %y0: f32) {" + SUM + "}"
    total = named("reduce", [x], start, start.data + x.data.sum((0, 2)), suffix)
    data = np.broadcast_to(total.data[:, None], x.data.shape)
    spread = named("broadcast", [total], empty(x), data, "dimensions = [0, 2]")
    g.output("y", named("map { arith.subf }", [x, spread], empty(x), x.data - data, " "))
    g.output("spread", spread)
    wide, bias = g.random(1, 1, 768), g.random(768)
    raised = named("broadcast", [bias], empty(wide), bias.data[None, None], "dimensions = [0, 1]")
    g.output("unit axes", wide + raised)
    g.output("filled", fill(x, 3))
    g.output("softmax of a constant", layers.softmax(fill(x, 3)))
    harness.check_tuned(g)


def test_elementwise_generics(harness, size):
    g = Graph()
    x, old = g.random(size(3), 10, size(19)), g.random(10, size(19), size(3))
    i, j, k = sizes_of(x)
    body = position(0, "i") + position(2, "k")
    body += """%scaled = arith.mulf %x0, %i : f32
    %shifted = arith.addf %scaled, %k : f32
    %sum = arith.addf %shifted, %y0 : f32
    linalg.yield %sum, %x0, %sum, %y0 : f32, f32, f32, f32"""
    before = old.data.transpose(2, 0, 1)
    total = x.data * np.arange(3)[:, None, None] + np.arange(19) + before
    outs = [(old, "j, k, i"), (empty(x, [k, j, i]), "k, j, i"), (x, "i, j, k"), (x, "i, j, k")]
    results = generic(
        "ijk", [(x, "i, j, k")], outs, body, total.transpose(1, 2, 0), x.data.T, total, before
    )
    for number, y in enumerate(results):
        g.output(f"result {number}", y)
    g.output("a result again", results[0])
    g.output("two results", results[2] * results[3])

    level = g.random() * 2
    captured = g.define(f"tensor.extract {level.name}[] : {level.type}")
    body = f"linalg.yield {captured}, %x0 : f32, f32"
    outs = [(empty(x), "i, j, k")] * 2
    splat, _ = generic("ijk", [(x, "i, j, k")], outs, body, level.data, x.data)
    g.output("captured", splat)
    g.output("softmax of captured", layers.softmax(splat))
    g.output("rank 0", ew.unary("tanh", level) + level)
    square = g.random(19, 19)
    (diagonal,) = generic(
        "i",
        [(square, "i, i")],
        [(g.random(19), "i")],
        SUM,
        square.data.diagonal() + g.inputs[-1].data,
    )
    g.output("diagonal", diagonal)
    harness.check_tuned(g)


def test_generics_that_write_a_part(harness):
    g = Graph()
    v, square = g.random(7), g.random(7, 7)
    g.output(
        "diagonal",
        *generic("i", [(v, "i")], [(square, "i, i")], SUM, square.data + np.diag(v.data)),
    )
    data = np.ones(15)
    data[1::2] = v.data
    out = fill(v, 1, [15])
    body = "linalg.yield %x0 : f32"
    g.output("odd", *generic("i", [(v, "i")], [(out, "2 * i + 1")], body, data))
    data = 1 + np.array([np.fliplr(square.data).trace(6 - n) for n in range(15)])
    g.output("overlapping", *generic("iJ", [(square, "i, J")], [(out, "i + J")], SUM, data))
    data = v.data[np.arange(15) // 3] + 1
    g.output("repeated", *generic("i", [(v, "i floordiv 3")], [(out, "i")], SUM, data))
    harness.check(g)


def test_unusual_reductions(harness, size):
    g = Graph()
    x, start = g.random(size(19), size(11)), g.random(size(11))
    ins = [(x, "I, j")]
    body = """%sum = arith.addf %x0, %y0 : f32
    %most = arith.maxnumf %x0, %y1 : f32
    linalg.yield %sum, %most : f32, f32"""
    answers = start.data + x.data.sum(0), np.maximum(start.data, x.data.max(0))
    total, most = generic("Ij", ins, [(start, "j")] * 2, body, *answers)
    g.output("two at once", total * most)
    zeros = fill(start, 0)
    g.output("last", *generic("Ij", ins, [(zeros, "j")], "linalg.yield %x0 : f32", x.data[-1]))
    g.output("none", *generic("Ij", ins, [(start, "j")], "linalg.yield %y0 : f32", start.data))
    body = "%less = arith.subf %y0, %x0 : f32\n linalg.yield %less : f32"
    g.output("minus", *generic("Ij", ins, [(start, "j")], body, start.data - x.data.sum(0)))
    body = "%flip = arith.subf %x0, %y0 : f32\n linalg.yield %flip : f32"
    data = np.polyval(x.data.ravel(), -1)
    g.output("alternating", *generic("IJ", [(x, "I, J")], [(fill(x, 0, []), "")], body, data))
    body = position(0, "i") + "%sum = arith.addf %y0, %i : f32\n linalg.yield %sum : f32"
    g.output("of indices", *generic("Ij", ins, [(zeros, "j")], body, np.arange(19).sum()))
    body = "%most = arith.maxnumf %y0, %x0 : f32\n linalg.yield %most : f32"
    g.output("from an input", *generic("Ij", ins, [(start, "j")], body, answers[1]))
    g.output("of a constant", *generic("Ij", [(fill(x, 2), "I, j")], [(zeros, "j")], SUM, 38))
    harness.check(g, absolute=1e-5)


def test_gathers(harness, size):
    g = Graph()
    table = ew.unary("tanh", g.random(size(11), 19))
    rows = g.input(np.arange(11)[::-1], "i32", table.shape[:1])
    start = "%i = arith.index_cast %x0 : i32 to index\n %j = linalg.index 1 : index\n"
    ins, outs = [(rows, "i"), (table, "i, j")], [(empty(table), "i, j")]
    body = f"""{start} %far = tensor.extract {table.name}[%i, %j] : {table.type}
    %sum = arith.addf %far, %x1 : f32
    linalg.yield %sum : f32"""
    g.output("read twice", *generic("ij", ins, outs, body, table.data + table.data[::-1]))
    turned = transpose(table, 1, 0)
    body = f"""{start} %far = tensor.extract {turned.name}[%j, %i] : {turned.type}
    linalg.yield %far : f32"""
    g.output("through a view", *generic("ij", ins, outs, body, table.data[::-1]))
    body = f"""{start} %table = arith.constant dense<{np.arange(11.0).tolist()}> : tensor<11xf32>
    %far = tensor.extract %table[%i] : tensor<11xf32>
    linalg.yield %far : f32"""
    g.output("a table in the body", *generic("ij", ins, outs, body, rows.data[:, None]))
    body = f"""{start} %three = arith.constant 3 : index
    %inside = arith.cmpi uge, %j, %three : index
    %shifted = scf.if %inside -> f32 {{
      %left = arith.subi %j, %three : index
      %far = tensor.extract {table.name}[%i, %left] : {table.type}
      scf.yield %far : f32
    }} else {{
      scf.yield %x1 : f32
    }}
    linalg.yield %shifted : f32"""
    data = np.hstack([table.data[:, :3], table.data[::-1, :-3]])
    g.output("under a condition", *generic("ij", ins, outs, body, data))
    harness.check(g)


@pytest.mark.parametrize("element", ["i8", "i16", "i64", "f16", "f64"])
def test_other_element_types(harness, element):
    g = Graph()
    a, b = g.random(5, 3, element=element), g.weight(3, 19, element=element)
    c = g.random(19, 5, element=element)
    g.output("product", einsum("mk,kn->mn", a, b))
    g.output("rows", einsum("nm,mn->m", c, transpose(c, 1, 0)))
    g.output("moved", tensor.concat([tensor.pad(transpose(c, 1, 0), [0, 1], [0, 2], 1), a], 1))
    if element.startswith("i"):
        divisor = g.input(np.arange(95).reshape(19, 5) + 1, element)
        for op, function in (("floordivsi", np.floor_divide), ("remsi", np.fmod)):
            text = f"arith.{op} {c.name}, {divisor.name} : {c.type}"
            g.output(op, g.emit(text, function(c.data, divisor.data), c.shape, element))
    harness.check_tuned(g, **({"absolute": 0.05} if element == "f16" else {}))


def test_booleans(harness):
    g = Graph()
    a, b = g.random(19, 37, element="i1"), g.weight(37, 21, element="i1")
    body = "%p = arith.andi %x0, %x1 : i1\n %s = arith.xori %y0, %p : i1\n linalg.yield %s : i1"
    ins, outs = [(a, "i, K"), (b, "K, j")], [(fill(a, 0, [19, 21]), "i, j")]
    g.output("product", *generic("ijK", ins, outs, body, a.data.astype(int) @ b.data % 2))
    g.output("padded", tensor.pad(transpose(a, 1, 0), [1, 2], [3, 0], 1))
    g.output("strided", tensor.insert_slice(g.random(3, 9, element="i1"), a, [1, 2], [2, 3]))
    harness.check_tuned(g)


def test_a_sum_in_f16_accumulates_in_f32(harness):
    """In f16, 2048 + 1 is 2048."""
    g = Graph()
    a, b = g.input([[2048] + [1] * 100] * 3, "f16"), g.input(np.ones((101, 5)), "f16")
    g.output("y", accumulate("matmul", [a, b], a.data @ b.data))
    harness.check_tuned(g, absolute=0)
