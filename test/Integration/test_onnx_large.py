"""ONNX models whose weights are large. The files are sparse, and zero but for two rows."""

import subprocess
import sys

import numpy as np
import onnx
import pytest

from devtools.driver import Library
from devtools.locations import INGOT
from onnx_models import build

WIDTH = 1024
ROW = np.arange(WIDTH, dtype="f")
LOOKUP = f"(int64[3] ids) => (float[3, {WIDTH}] y) {{ y = Gather(table, ids) }}"

# A child's peak memory starts at its parent's, so a fresh process measures it.
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def field_start(number: int, length: int) -> bytes:
    """Protobuf's own libraries refuse to write a message of over 2 GB."""
    digits = [length >> shift & 0x7F for shift in range(0, length.bit_length(), 7)]
    return bytes([number << 3 | 2, *(0x80 | digit for digit in digits[:-1]), digits[-1]])


def write_lookup(folder, rows: int, external: bool):
    model, size = build(LOOKUP), rows * ROW.nbytes
    table = onnx.TensorProto(name="table", data_type=onnx.TensorProto.FLOAT, dims=[rows, WIDTH])
    path = data = folder / "model.onnx"
    if external:
        data = folder / "table.bin"
        table.data_location = onnx.TensorProto.EXTERNAL
        table.external_data.add(key="location", value=data.name)
        model.graph.initializer.append(table)
        path.write_bytes(model.SerializeToString())
    else:
        graph = model.graph.SerializeToString()
        model.ClearField("graph")
        start = table.SerializeToString() + field_start(table.RAW_DATA_FIELD_NUMBER, size)
        start = graph + field_start(model.graph.INITIALIZER_FIELD_NUMBER, len(start) + size) + start
        start = field_start(model.GRAPH_FIELD_NUMBER, len(start) + size) + start
        path.write_bytes(model.SerializeToString() + start)
    with data.open("ab") as file:
        file.write(ROW.tobytes())
        file.truncate(file.tell() + size - 2 * ROW.nbytes)
        file.write((-ROW).tobytes())
    return path


def check_lookup(folder, rows: int, external: bool) -> int:
    """Returns the compiler's peak memory."""
    library = folder / "model.so"
    command = [INGOT, "compile", write_lookup(folder, rows, external), "-o", library]
    peak = int(subprocess.check_output([sys.executable, "-c", PRINT_PEAK, *command]))
    (result,) = Library(library, {}).run([np.array([rows - 1, 1, 0])], 1, 1)
    library.unlink()
    np.testing.assert_array_equal(result, [-ROW, 0 * ROW, ROW])
    return peak


def test_the_compiler_holds_the_weights_once(tmp_path):
    rows = 2**15
    small, large = (check_lookup(tmp_path, n, external=False) for n in (3, rows))
    assert large - small < 1.5 * rows * ROW.nbytes


@pytest.mark.full
@pytest.mark.parametrize("external", [False, True])
def test_a_weight_of_over_two_gigabytes(tmp_path, external):
    check_lookup(tmp_path, 2**31 // ROW.nbytes + 7, external)
