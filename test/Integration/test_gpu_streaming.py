"""What the executor counts for elementwise ops, data movement, windows and batches."""

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph, blocks, linalg, tensor
from devtools.graph import elementwise as ew
from devtools.graph.gradients import resize_gradient
from devtools.graph.movement import concat, pad, slice_, transpose
from devtools.graph.window import Window, depthwise_conv2d, max_pool2d
from onnx_models import build, check

SECTOR_BYTES = 32


def assert_coalesced(launch, direction):
    """Every sector that the launch touches is all but fully used."""
    touched = launch[f"global_{direction}_sectors"] * SECTOR_BYTES
    assert touched <= 1.05 * launch[f"global_{direction}_bytes"]


def assert_wide(launch, direction):
    assert launch[f"global_{direction}_wide_accesses"] == launch[f"global_{direction}_accesses"]
    assert_coalesced(launch, direction)


@pytest.mark.parametrize(
    ("sizes", "element"),
    [((1100, 1000), "f32"), ((7, 12), "f64"), ((Dynamic(33), Dynamic(64)), "f16")],
    ids=["large", "short rows", "dynamic"],
)
def test_elementwise_ops_move_16_bytes_at_a_time(gpu, sizes, element):
    g = Graph()
    x, bias = g.random(*sizes, element=element), g.random(1, sizes[1], element=element)
    g.output("y", x + bias)
    (launch,) = gpu.count(g).launches
    assert_wide(launch, "load")
    assert_wide(launch, "store")
    assert launch["global_store_bytes"] == g.input_arrays()[0].nbytes


def test_one_kernel_takes_aligned_and_misaligned_slices(gpu):
    g = Graph()
    x = g.random(5000)
    for start in (8, 9):
        g.output(str(start), ew.relu(slice_(x, [start], [4099])))
    aligned, misaligned = gpu.count(g).launches
    assert aligned["kernel"] == misaligned["kernel"]
    assert aligned["global_load_wide_accesses"] == 4099 // 4
    assert misaligned["global_load_wide_accesses"] == 0


@pytest.mark.parametrize("element", ["f32", "f16", "f64", "i8"])
def test_a_transpose_is_coalesced_on_both_sides(gpu, element):
    g = Graph()
    x = g.random(2, 192, 320, element=element)
    g.output("y", transpose(x, 0, 2, 1))
    (launch,) = gpu.count(g).launches
    assert launch["global_load_bytes"] == launch["global_store_bytes"] == g.input_arrays()[0].nbytes
    assert_coalesced(launch, "load")
    assert_coalesced(launch, "store")
    assert 1 <= launch["worst_bank_conflict"] <= (1 if element == "f32" else 2)


def test_transposes_with_ragged_tiles_and_several_operands(gpu):
    g = Graph()

    def turned(rows, columns, element="f32"):
        return transpose(g.random(columns, rows, element=element), 1, 0)

    g.output("odd", turned(45, 67) + g.random(45, 67) * turned(45, 67))
    g.output("whole runs one way", turned(35, 68) + g.random(1, 68))
    g.output("dynamic", turned(Dynamic(37), Dynamic(50)))
    g.output("booleans", ew.select(turned(40, 72, "i1"), turned(40, 72), 0))
    many = [turned(33, 34, "f64") for _ in range(7)]
    g.output("more than shared memory holds", sum(many[1:], many[0]))
    assert all(launch["barriers"] > 0 for launch in gpu.count(g).launches)


def test_assemblies_store_each_element_once(gpu):
    g = Graph()
    x = g.random(40, 64)
    g.output("pad", pad(x, [(1, 2), (4, 8)], 3))
    g.output("concatenation", concat([x, g.random(40, 3), x], 1))
    first = tensor.insert_slice(g.random(10, 20), x, [3, 8])
    g.output("overlapping", tensor.insert_slice(g.random(9, 11), first, [7, 1], [2, 3]))
    g.output("rows", tensor.insert_slice(g.random(2, 64), x, [tensor.index_input(g, 17), 0]))
    stored = [launch["global_store_bytes"] for launch in gpu.count(g).launches]
    assert sorted(stored) == sorted(4 * y.data.size for y in g.outputs.values())


def test_neighbouring_windows_share_their_taps(gpu):
    g = Graph()
    x = g.random(1, 96, 96, 64)
    weight, bias = g.weight(3, 3, 64, 1), g.weight(64)
    g.output("y", depthwise_conv2d(x, weight, bias, Window(pad=(1, 1, 1, 1))))
    (launch,) = gpu.count(g).launches
    assert_wide(launch, "load")
    assert_wide(launch, "store")
    # By itself, a result would load nine taps, nine weights and its bias.
    assert launch["global_load_elements"] <= 12 * x.data.size


def test_large_windows_of_other_shapes(gpu):
    g = Graph()
    x = g.random(1, 128, 136, 18)
    g.output("pool", max_pool2d(x, (2, 5), Window(pad=(1, 0, 2, 2))))
    dilated = Window(pad=(2, 2, 3, 3), dilation=(2, 3))
    g.output("dilated", depthwise_conv2d(x, g.weight(3, 3, 18, 1), g.weight(18), dilated))
    gpu.check_tuned(g)


def test_a_long_padded_sum_starts_afresh(gpu):
    """In one running f32 sum, so many equal terms would be off by 1e-3."""
    g = Graph()
    x, weight = g.input(np.full((1, 1, 60_000, 4), 0.1)), g.input(np.ones((3, 60_000, 4, 1)))
    g.output("y", depthwise_conv2d(x, weight, g.weight(4), Window(pad=(1, 1, 0, 0))))
    gpu.check_tuned(g, relative=1e-4)


def test_resize_gradient_visits_only_the_surviving_terms(gpu):
    g = Graph()
    y = resize_gradient(g.random(4, 3, 64, 32), {2: 32, 3: 32})
    g.output("dx", y)
    # Of 64 x 32 terms, a cubic's four taps leave 8 x 4. A term is at most five
    # loads: its two indices, its weight, its guard and its element.
    loads = gpu.count(g).total("global_load_accesses")
    assert loads <= 5 * 8 * 4 * y.data.size


@pytest.mark.parametrize(
    "arguments",
    [
        (42, [1, 2], 3, (2, 3, 0, 1)),
        (70, [2, 3], 1, (0, 2, 3, 1)),
        pytest.param((400, [2], 7, (2, 3, 0, 1)), marks=pytest.mark.full),
    ],
    ids=lambda arguments: str(arguments[0]),
)
def test_a_block_permutation_is_one_short_launch(gpu, arguments):
    count, sizes, largest_group, order = arguments
    g, groups = Graph(), blocks.draw_groups(count, sizes, len(order), largest_group)
    x = g.random(blocks.total_length(groups), element="f64")
    g.output("y", blocks.permute(x, groups, order))
    (launch,) = gpu.count(g, relative=1e-14).launches
    assert launch["global_store_bytes"] == 8 * x.data.size
    assert gpu.compile(g.mlir()).report["arena_bytes"] == 0
    # Its time is that of the longest chain in a warp.
    warps = launch["blocks"] * launch["threads"] // 32
    assert launch["instructions"] <= 300 * warps


@pytest.mark.full
def test_more_small_tensors_than_a_launch_has_operands(gpu):
    g = Graph()
    for size in range(2, 302):
        g.output(str(size), g.random(size) * size)
    assert len(gpu.count(g).launches) == 2


def test_an_argmax_with_its_value_has_a_thread_for_each_row(gpu):
    g = Graph()
    x = g.random(3000, 5)
    best, place = linalg.generic(
        "iK",
        [(x, "i, K")],
        [(linalg.fill(x, -np.inf, [3000]), "i"), (linalg.fill(x, 0, [3000]), "i")],
        linalg.position(1, "k")
        + """%wins = arith.cmpf ogt, %x0, %y0 : f32
        %best = arith.select %wins, %x0, %y0 : f32
        %place = arith.select %wins, %k, %y1 : f32
        linalg.yield %best, %place : f32, f32""",
        x.data.max(1),
        x.data.argmax(1),
    )
    g.output("best", best)
    g.output("place", place)
    assert all(launch["blocks"] * launch["threads"] >= 3000 for launch in gpu.count(g).launches)


def test_a_scatter_keeps_the_order_of_its_updates(gpu):
    g = Graph()
    table, updates = g.random(1, 7, 1500), g.random(1, 4, 1500)
    rows = g.input([[5, 0, 5, 2]], "i32")
    answer = table.data.copy()
    for row, update in zip(rows.data[0], updates.data[0], strict=True):
        answer[0, row] = update
    g.output("y", g.tosa("scatter", [table, rows, updates], answer, table.shape, "f32"))
    assert all(launch["blocks"] * launch["threads"] >= 1500 for launch in gpu.count(g).launches)


def test_a_block_follows_a_sequential_loop_together(gpu):
    """Each row is the one before it, reversed and doubled."""
    g = Graph()
    x, row = g.random(9, 700), "tensor<700xf32>"
    one, nine = (g.define(f"arith.constant {n} : index") for n in (1, 9))
    text = f"""scf.for %i = {one} to {nine} step {one} iter_args(%all = {x.name}) -> {x.type} {{
    %before = arith.subi %i, {one} : index
    %old = tensor.extract_slice %all[%before, 0] [1, 700] [1, 1] : {x.type} to {row}
    %reversed = tosa.reverse %old {{axis = 0 : i32}} : ({row}) -> {row}
    %new = arith.addf %reversed, %reversed : {row}
    %next = tensor.insert_slice %new into %all[%i, 0] [1, 700] [1, 1] : {row} into {x.type}
    scf.yield %next : {x.type}
  }}"""
    answer = np.array([x.data[0, :: (-1) ** i] * 2**i for i in range(9)])
    g.output("y", g.emit(text, answer, x.shape, "f32"))
    assert gpu.count(g).total("barriers") >= 8


def test_scans_selections_and_scatters_of_many_rows(gpu):
    text = """(float[n, 9] x, int64[m, 9] at, float[m, 9] u, float[k, 9] more)
        => (float[n, 9] across, float[n, 9] down, float[n, 2] top, float[n, 9] added,
            float[r, 9] joined) {
      across = CumSum<reverse = 1>(x, one)  down = CumSum(x, zero)
      top, places = TopK(x, two)
      added = ScatterElements<reduction = "add">(x, at, u)
      joined = Concat<axis = 0>(x, more)
    }"""
    model = build(text, zero=np.int64(0), one=np.int64(1), two=np.array([2]))
    check(gpu, model, [{"n": 700, "m": 40, "k": 3}, {"n": 2, "m": 0, "k": 0}])


@pytest.mark.parametrize("element", ["i8", "f32"])
def test_three_taps_are_not_loaded_as_four(gpu, element):
    g = Graph()
    x, taps = g.random(1, 5, 13, 1, element=element), g.random(1, 3, 1, 1, element=element)
    bias = g.random(1, element="f32") if element == "f32" else g.constant([7], "i32")
    g.output("y", depthwise_conv2d(x, taps, bias, Window()))
    gpu.count(g)
