"""Models on cores with no operating system, no vector unit, or 32 bits."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import RefusedError
from devtools.graph import Dynamic, Graph, layers, linalg
from devtools.graph.core import DTYPES
from devtools.graph.movement import gather
from devtools.graph.networks import int8_classifier
from devtools.graph.reduction import mean
from devtools.graph.tensor import empty
from devtools.locations import INGOT, ROOT
from harness import require_tool

TRAPPED = 100
"""The status with which firmware.c powers off after a trap."""


def documented(language):
    page = (ROOT / "docs/riscv.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[1]


def boot(graph, folder, changes):
    """Follows docs/riscv.md, with `changes` to its text. Returns how qemu ended."""

    def changed(text):
        for old, new in changes.items():
            text = text.replace(old, new)
        return text

    (folder / "model.mlir").write_text(graph.mlir())
    (folder / "input.bin").write_bytes(graph.input_arrays()[0].tobytes())
    (folder / "link.ld").write_text(changed(documented("ld")))
    (folder / "start.S").write_text(changed(documented("asm")))
    shutil.copy(Path(__file__).with_name("firmware.c"), folder / "main.c")
    compile_, link, emulate = map(shlex.split, changed(documented("sh")).splitlines())
    subprocess.run([INGOT, *compile_[1:], "--report=report.json"], cwd=folder, check=True)
    subprocess.run([require_tool(link[0]), *link[1:]], cwd=folder, check=True)
    command = [require_tool(emulate[0]), *emulate[1:]]
    return subprocess.run(
        command, cwd=folder, input="", capture_output=True, text=True, timeout=60, check=False
    )


def check_boot(graph, folder, changes):
    done = boot(graph, folder, changes)
    assert done.returncode == 0, done.stderr
    output, stack = map(bytes.fromhex, done.stdout.split())
    (answer,) = graph.outputs.values()
    actual = np.frombuffer(output, DTYPES[answer.element]).reshape(answer.shape)
    assert mismatch(actual, answer.data) is None
    bound = json.loads((folder / "report.json").read_text())["stack_bytes"]
    assert 0 < int.from_bytes(stack, "little") <= bound


def transformer():
    g = Graph()
    g.output("y", layers.transformer_block(g.random(1, 9, 16), heads=2))
    return g


def test_a_model_boots_without_a_c_library(tmp_path):
    check_boot(transformer(), tmp_path, {"v1.0": "v1.0,vlen=1024"})


def test_it_traps_unless_the_vector_unit_is_turned_on(tmp_path):
    g = Graph()
    g.output("y", layers.softmax(g.random(3, 40)))
    assert boot(g, tmp_path, {"1 << 9": "0"}).returncode == TRAPPED


def test_an_integer_model_boots_on_a_microcontroller(tmp_path):
    changes = {
        "rv64gcv": "rv32imc",
        "rv64gc": "rv32imc_zicsr",
        "lp64d": "ilp32",
        "system-riscv64": "system-riscv32",
        "rv64,v=true,vext_spec=v1.0": "rv32,f=false,d=false",
    }
    check_boot(int8_classifier(1, 6, 9), tmp_path, changes)


def test_an_object_links_above_four_gigabytes(tmp_path):
    g = Graph()
    g.output("y", layers.linear(g.random(1, 3, 5), 7))
    # The board starts at 2 GB whatever the image says, so a device sets the program counter.
    changes = {
        "0x80000000": "0x100000000",
        "-kernel firmware.elf": "-m 2112M -device loader,file=firmware.elf,cpu-num=0",
    }
    check_boot(g, tmp_path, changes)


def some_full(*marches):
    return [pytest.param(march, marks=pytest.mark.full) for march in marches]


@pytest.mark.parametrize(
    "march",
    ["rv32imc_zve32x_zvl64b", "rv32i", *some_full("rv32imc_zve32x", "rv32ec", "rv64i", "rv64imc")],
)
def test_an_integer_model_needs_no_floats(riscv, march):
    riscv.check_tuned(int8_classifier(Dynamic(2), 6, 9), "--march", march)


@pytest.mark.parametrize(
    "options",
    [
        "--march=rv32imafc --mabi=ilp32",
        "--march=rv32imfc_zve32f_zvl128b",
        *some_full("--march=rv32gcv", "--march=rv64gc", "--mabi=lp64", "--march=rv32im_zfinx"),
    ],
)
def test_a_float_model_on_a_small_core(riscv, options):
    g = Graph()
    x = g.random(1, Dynamic(33), 24)
    g.output("rows", layers.softmax(layers.gelu(layers.linear(layers.layer_norm(x), 19))))
    g.output("columns", mean(g.random(7, 45), 0))
    riscv.check_tuned(g, *options.split())


@pytest.mark.parametrize(("march", "element"), [("rv32imc", "f32"), ("rv32imafc", "f64")])
def test_floats_are_not_emulated(riscv, march, element):
    g = Graph()
    g.output("y", g.random(5, element=element) * 3)
    with pytest.raises(RefusedError, match=f"computes in {element}, which {march} has no"):
        riscv.compile(g.mlir(), "--march", march)


def elementwise(op, operands, data, element):
    out = empty(operands[0], element=element)
    if len(operands) == 2:
        body = f"%r = arith.{op} %x0, %x1 : {element}"
    else:
        body = f"%r = arith.{op} %x0 : {operands[0].element} to {element}"
    body += f"\nlinalg.yield %r : {element}"
    return linalg.generic("i", [(x, "i") for x in operands], [(out, "i")], body, data)[0]


def of_every_magnitude(seed, dtype):
    limits, random = np.iinfo(dtype), np.random.default_rng(seed)
    values = random.integers(limits.min, limits.max, 2000, dtype)
    values >>= random.integers(0, limits.bits, values.size, dtype)
    return np.concatenate([values, np.array([limits.min, limits.max, 1, 2**24 + 1], dtype)])


@pytest.mark.parametrize("march", ["rv32im", "rv32i", *some_full("rv64i")])
def test_integer_arithmetic_that_the_core_lacks(riscv, march):
    g = Graph()
    for element in ("i32", "i64"):
        a, b = (of_every_magnitude(seed, DTYPES[element]) for seed in (1, 2))
        b[b == 0] = 7
        operands = g.input(a, element), g.input(b, element)
        unsigned = [x.view(f"u{x.itemsize}") for x in (a, b)]
        answers = {
            "muli": a * b,
            "divsi": (a - np.fmod(a, b)) // b,
            "remsi": np.fmod(a, b),
            "divui": np.floor_divide(*unsigned),
            "remui": np.fmod(*unsigned),
        }
        for op, answer in answers.items():
            g.output(f"{op} {element}", elementwise(op, operands, answer, element))
    riscv.check(g, "--march", march)


def test_conversions_of_64_bit_integers_on_rv32(riscv):
    g = Graph()
    # The last is above a tie of f32 by a bit that a conversion through f64 would lose.
    signed = np.append(of_every_magnitude(3, np.int64), 2**62 + 2**38 + 1)
    x = g.input(signed, "i64")
    for element in ("f32", "f64"):
        for letter, integers in (("s", signed), ("u", signed.view(np.uint64))):
            rounded = integers.astype(DTYPES[element])
            g.output(f"{letter} to {element}", elementwise(f"{letter}itofp", [x], rounded, element))
            real = rounded * DTYPES[element].type(0.7)
            whole = real.astype(integers.dtype)
            converted = elementwise(f"fpto{letter}i", [g.input(real, element)], whole, "i64")
            g.output(f"{letter} from {element}", converted)
    riscv.check(g, "--march", "rv32g", absolute=0)


def test_a_core_without_atomics_reports_an_index_out_of_range(riscv):
    def lookup(indices):
        g = Graph()
        g.output("y", gather(g.random(1, 8, 4, element="i8"), g.input([indices], "i32")))
        return g

    riscv.check(lookup([7, 0, 3]), "--march=rv32imc")
    with pytest.raises(RefusedError, match="an index is out of range"):
        riscv.check(lookup([7, 8, 3]), "--march=rv32imc")
