"""TFLite's ops that move elements, dynamic shapes, control flow and detection."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import OpResolverType
from flatbuffers import flexbuffers

from devtools.driver import RefusedError
from harness import run
from tflite_models import (
    BOOL,
    F32,
    I32,
    I64,
    SAME,
    Kind,
    Model,
    check,
    compare,
    interpret,
    kind_of,
    random_array,
    schema,
    table,
)

TANH = schema.ActivationFunctionType.TANH


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_rearranging(first_harness, dtype):
    m = Model()
    x = m.input((2, 4, 6, 8), kind_of(dtype, 0.1, -7))
    m.op("RESHAPE", x, options="Reshape", newShape=[8, -1])
    m.op("SQUEEZE", m.op("EXPAND_DIMS", m.op("RESHAPE", x, [-1, 1, 3]), -1), options="Squeeze")
    m.op("REVERSE_V2", m.op("TRANSPOSE", x, [3, 0, -2, 1]), [1])
    m.op("TILE", x, [1, 2, 1, 3])
    m.op(
        "BROADCAST_TO",
        x,
        m.op(
            "BROADCAST_ARGS", [3, 1, 1, 1, 1], m.op("SHAPE", x, to=I32, options="Shape", outType=2)
        ),
    )
    m.op("RANK", x, to=I32)
    m.op(
        "CONCATENATION",
        x,
        m.input((2, 4, 1, 8), kind_of(dtype, 0.07, 9)),
        options="Concatenation",
        axis=-2,
    )
    halves = m.op("UNPACK", x, to=[x.kind] * 2, options="Unpack", num=2)
    m.op("PACK", *halves, options="Pack", valuesCount=2, axis=-1)
    amounts = [[0, 0], [1, 2], [3, 0], [0, 1]]
    m.op("PAD", x, amounts)
    m.op("PADV2", x, amounts, m.constant([3], x.kind))
    for mode in (0, 1):
        m.op("MIRROR_PAD", x, amounts, options="MirrorPad", mode=mode)
    m.op("SPACE_TO_DEPTH", x, options="SpaceToDepth", blockSize=2)
    m.op("DEPTH_TO_SPACE", x, options="DepthToSpace", blockSize=2)
    batched = m.op("SPACE_TO_BATCH_ND", x, [2, 3], [[1, 1], [0, 3]])
    m.op("BATCH_TO_SPACE_ND", batched, [3, 2], [[0, 2], [1, 0]])
    check(first_harness, m)


def test_slicing(first_harness):
    m = Model()
    x = m.input((3, 5, 6))
    m.op("SLICE", x, [1, 0, 2], [2, -1, 3])
    m.op("SPLIT", -1, x, to=[F32] * 3, options="Split", numSplits=3)
    m.op("SPLIT_V", x, [1, -1, 2], 1, to=[F32] * 3, options="SplitV", numSplits=3)
    m.op("DYNAMIC_UPDATE_SLICE", x, m.input((1, 2, 3)), m.input([1, 4, -1], I32))
    for *bounds, masks in (
        ([1, -4], [9, -1], [1, 2], {}),
        ([0, 3, 0], [0, 0, -9], [-1, -2, -1], {"beginMask": 5, "endMask": 1}),
        ([-1, 0], [0, 4], [1, 3], {"shrinkAxisMask": 1}),
        ([0, 0, 2], [0, 0, 3], [1, 1, 1], {"ellipsisMask": 1, "newAxisMask": 2}),
        ([1, 1, 0], [2, 3, 2], [1, 1, 1], {"offset": True}),
        ([-9], [-9], [-1], {}),
    ):
        m.op("STRIDED_SLICE", x, *bounds, options="StridedSlice", **masks)
    check(first_harness, m)


def test_a_backward_slice_from_before_a_dynamic_axis_is_empty(first_harness):
    m = Model()
    x = m.input((2, 3, 4), dynamic=[1])
    m.op("STRIDED_SLICE", x, [0, -5], [2, 0], [1, -2], options="StridedSlice", endMask=2)
    check(first_harness, m, *([random_array(m.rng, (2, n, 4), "float32")] for n in (4, 5, 9)))


def test_a_shape_that_is_data_may_leave_a_size_open(first_harness):
    m = Model()
    m.op("RESHAPE", m.input((2, 6)), m.input([3, -1], I32))
    calls = ([m.arrays[0], np.array(shape, np.int32)] for shape in ([-1, 2], [1, 12]))
    check(first_harness, m, *calls)


def test_indexing(first_harness):
    m = Model()
    x, indices = m.input((3, 5, 6)), m.input([[2, 0], [1, 4], [2, 0]], I32)
    m.op("GATHER", x, indices, options="Gather", axis=1)
    m.op("GATHER", x, indices, options="Gather", axis=-1, batchDims=1)
    m.op("SCATTER_ND", indices, m.op("GATHER_ND", x, indices), [4, 5, 6], to=F32)
    rows = m.input([3, 0, 3], I32)
    m.op("EMBEDDING_LOOKUP", rows, m.constant((4, 9), Kind("int8", [0.1, 0.2, 0.3, 0.4])), to=F32)
    m.op("REVERSE_SEQUENCE", x, rows, options="ReverseSequence", seqDim=2)
    m.op("ONE_HOT", indices, 4, m.constant(2.0), m.constant(-1.0), to=F32, options="OneHot", axis=1)
    m.op("WHERE", m.input((4, 5), BOOL), to=I64)
    m.op("FILL", [2, 3], m.input(1.5))
    m.op("ZEROS_LIKE", x)
    m.op("RANGE", 9, -2, -3, to=I32)
    check(first_harness, m)


@pytest.mark.parametrize("index", [-1, 5])
def test_an_index_out_of_range_fails_the_call(first_harness, index):
    m = Model()
    m.op("GATHER", m.constant((5, 8)), m.input([0, index], I32), options="Gather")
    with pytest.raises(RefusedError, match="index"):
        first_harness.compile(m.save(first_harness.folder)).run(m.arrays, 1, 1)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_one_library_takes_images_of_any_size(first_harness, dtype):
    m = Model()
    x = m.input((1, 8, 8, 4), kind_of(dtype, 0.02, -7), dynamic=(0, 1, 2))
    strides = {"padding": SAME, "strideH": 2, "strideW": 2}
    w, bias = (
        m.constant((4, 3, 3, 4), kind_of(dtype, 0.001)),
        m.constant((4,), F32 if dtype == "float32" else Kind("int32", 2e-5)),
    )
    y = m.op("CONV_2D", x, w, bias, options="Conv2D", **strides)
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
        m.op(name, x, options="Pool2D", filterHeight=3, filterWidth=2, **strides)
    m.op("MEAN", y, [1, 2], options="Reducer")
    # As Keras spells UpSampling2D and Flatten.
    shape = m.op("SHAPE", y, to=I32, options="Shape", outType=2)
    size = m.op("STRIDED_SLICE", shape, [1], [3], [1], options="StridedSlice")
    size = m.op("MUL", size, [2, 2], options="Mul")
    m.op("RESIZE_NEAREST_NEIGHBOR", y, size, options="ResizeNearestNeighbor")
    batch = m.op("STRIDED_SLICE", shape, [0], [1], [1], options="StridedSlice", shrinkAxisMask=1)
    m.op("RESHAPE", y, m.op("PACK", batch, -1, options="Pack", valuesCount=2))
    calls = [[random_array(m.rng, shape, dtype)] for shape in ((3, 7, 13, 4), (2, 1, 2, 4))]
    assert check(first_harness, m, *calls)["fallback_kernels"] == 0


@pytest.mark.parametrize("is_elaborate", [False, True])
def test_recurrent_layers(first_harness, is_elaborate):
    m = Model()
    batch, depth, cells, width = 2, 5, 7, 4 if is_elaborate else 7
    x = m.input((6, batch, depth) if is_elaborate else (batch, 6, depth))

    def gates(*shape):
        return [None if is_elaborate else m.constant(shape), *(m.constant(shape) for _ in range(3))]

    def state(size):
        return m.tensor(F32, (batch, size), isVariable=True)

    peepholes = gates(cells)[:3] if is_elaborate else [None] * 3
    projection = [m.constant((width, cells)), m.constant((width,))] if is_elaborate else [None] * 2
    operands = [*gates(cells, depth), *gates(cells, width), *peepholes, *gates(cells), *projection]
    operands += [state(width), state(cells), *(gates(cells) if is_elaborate else [])]
    fields = {"fusedActivationFunction": TANH, "timeMajor": is_elaborate}
    m.op(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        x,
        *operands,
        options="UnidirectionalSequenceLSTM",
        cellClip=0.8,
        projClip=1.5,
        **fields,
    )
    weights = [m.constant(shape) for shape in ((cells, depth), (cells, cells), (cells,))]
    m.op("UNIDIRECTIONAL_SEQUENCE_RNN", x, *weights, state(cells), options="SequenceRNN", **fields)
    assert check(first_harness, m, relative=1e-4)["fallback_kernels"] == 0


def test_control_flow(first_harness):
    m = Model()
    x, flag, start = m.input((3, 4)), m.input([True], BOOL), m.input(1, I32)
    first, second, test, body = (Model(m) for _ in range(4))
    first.op("TANH", first.input((3, 4)))
    second.op("MUL", second.input((3, 4)), second.constant((4,)), options="Mul")
    m.op(
        "IF",
        flag,
        x,
        to=F32,
        options="If",
        thenSubgraphIndex=first.index,
        elseSubgraphIndex=second.index,
    )
    test.op("LESS", test.input(0, I32), 3, to=BOOL)
    test.input((3, 4))
    count, y = body.input(0, I32), body.input((3, 4))
    row = body.op("GATHER", y, count, options="Gather")
    body.outputs(body.op("ADD", count, 1, options="Add"), body.op("ADD", y, row, options="Add"))
    # The first is unrolled.
    for begin in (0, start):
        m.op(
            "WHILE",
            begin,
            x,
            to=[I32, F32],
            options="While",
            condSubgraphIndex=test.index,
            bodySubgraphIndex=body.index,
        )
    m.op("STABLEHLO_COMPOSITE", x)
    composite = m.graph.operators[-1]
    composite.builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
    composite.builtinOptions2 = table(
        "StableHLOCompositeOptions",
        name="test.scale",
        decompositionSubgraphIndex=second.index,
        compositeAttributes=list(flexbuffers.Dumps({})),
    )
    check(first_harness, m, [m.arrays[0], np.array([False]), np.array(3, np.int32)])


@pytest.mark.parametrize("is_per_class", [False, True])
def test_detection(first_harness, is_per_class):
    m = Model()
    options = {
        "max_detections": 12,
        "max_classes_per_detection": 1,
        "detections_per_class": 3,
        "use_regular_nms": is_per_class,
        "nms_score_threshold": 0.9,
        "nms_iou_threshold": 0.3,
        "num_classes": 3,
        "y_scale": 10.0,
        "x_scale": 9.0,
        "h_scale": 5.0,
        "w_scale": 4.0,
    }
    codes, scores = m.input((1, 40, 4), Kind("uint8", 0.02, 120)), m.input((1, 40, 4))
    anchors = m.constant(m.rng.uniform(0.3, 0.7, (40, 4)) * 255, Kind("uint8", 1 / 255))
    m.op(
        "TFLite_Detection_PostProcess",
        codes,
        scores,
        anchors,
        to=[F32] * 4,
        custom=flexbuffers.Dumps(options),
    )
    path = m.save(first_harness.folder)
    expected = interpret(path, m.arrays)
    count = int(expected[-1][1][0])
    assert 3 < count < 12
    # LiteRT does not always write what follows the last detection.
    for _, array in expected[:3]:
        array[:, count:] = 0
    compare(run(first_harness.compile(path), m.arrays, 4), expected)


def test_non_max_suppression(first_harness):
    m = Model()
    operands = m.input((30, 4)), m.input((30,)), 12, m.constant(0.1), m.constant(0.4)
    m.op("NON_MAX_SUPPRESSION_V4", *operands, to=[I32, I32])
    m.op("NON_MAX_SUPPRESSION_V5", *operands, m.constant(0.0), to=[I32, F32, I32])
    assert check(first_harness, m)["fallback_kernels"] == 0


def test_spectra(first_harness):
    m = Model()
    x, kind = m.input((3, 3, 20), dynamic=[0]), Kind("complex64")
    frames = m.op("RESHAPE", m.op("RFFT2D", x, [1, 32], to=kind), [-1, 17])
    whole = m.op("RFFT2D", x, [4, 16], to=kind)
    parts = (("COMPLEX_ABS", frames), ("REAL", whole), ("IMAG", whole))
    m.outputs(*(m.op(name, spectrum, to=F32) for name, spectrum in parts))
    assert check(first_harness, m)["fallback_kernels"] == 0
    m.outputs(m.op("REAL", m.op("MUL", whole, whole), to=F32))
    with pytest.raises(RefusedError, match="MUL: complex operands"):
        first_harness.compile(m.save(first_harness.folder))


def test_sparse_weights(first_harness):
    m = Model()

    def level(size, segments=None, indices=None):
        made = table("DimensionMetadata", denseSize=size)
        if segments:
            made.format, made.arraySegmentsType, made.arrayIndicesType = 1, 1, 3
            made.arraySegments = table("Int32Vector", values=segments)
            made.arrayIndices = table("Uint8Vector", values=indices)
        return made

    levels = [level(2), level(0, [0, 2, 3], [0, 2, 1]), level(2), level(2)]
    sparsity = table(
        "SparsityParameters", traversalOrder=[0, 1, 2, 3], blockMap=[0, 1], dimMetadata=levels
    )
    weights = m.stored(np.arange(1, 13, dtype="f"), F32, (4, 6), sparsity=sparsity)
    m.outputs(m.op("ADD", m.input((4, 6)), m.op("DENSIFY", weights), options="Add"))
    check(first_harness, m)


def test_mediapipe_transposed_convolution(first_harness):
    """Only LiteRT's XNNPACK delegate has this op."""
    m = Model()
    operands = m.input((1, 4, 6, 3)), m.constant((5, 2, 2, 3)), m.constant((5,))
    y = m.op("Convolution2DTransposeBias", *operands, custom=np.array([1, 2, 2], "i4").tobytes())
    m.graph.tensors[y.index].shape = [1, 8, 12, 5]
    check(first_harness, m, kernels=OpResolverType.AUTO)
