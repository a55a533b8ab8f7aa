"""What runs RISC-V code: programs, and the checks and counts of `ingot run` and `bench`."""

import re
import subprocess

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import RefusedError, ingot, save_arrays
from devtools.graph import Dynamic, Graph, layers
from devtools.graph.reduction import reduce
from devtools.locations import ROOT
from harness import THREADS, require_tool

INPUTS = ROOT / "test/Driver/Inputs"
GROW = INPUTS / "grow.mlir"
CROSS = "riscv64-linux-gnu-gcc"


def emulate(*command):
    core = "rv64,v=true,vext_spec=v1.0,vlen=512"
    return subprocess.check_output(
        [require_tool("qemu-riscv64"), "-cpu", core, *command], text=True
    )


def edited(riscv, model, pattern, replacement):
    """Returns `model` in the LLVM dialect, with the first match of `pattern` replaced."""
    source, lowered = riscv.folder / "source.mlir", riscv.folder / "lowered.mlir"
    source.write_text(model)
    ingot("compile", source, "--stop-after=llvm", "-o", lowered, *riscv.options)
    text, count = re.subn(pattern, replacement, lowered.read_text(), count=1, flags=re.DOTALL)
    assert count == 1
    return text


def doubling():
    g = Graph()
    x = g.random(37)
    g.output("y", x + x)
    return g


def with_assembly(riscv, assembly):
    """Runs `assembly` at the start of each call, with the outputs' array in $0."""
    op = f'llvm.inline_asm has_side_effects "{assembly}", "r,~{{t0}}" %arg4 : (!llvm.ptr) -> ()'
    return edited(riscv, doubling().mlir(), r"(llvm.func @ingot_run\([^\n]*\n)", rf"\1{op}\n")


def test_bench_counts_each_instruction(riscv):
    loops = [
        with_assembly(riscv, f"li t0, {n}; 1: addi t0, t0, -1; bnez t0, 1b") for n in (50, 550)
    ]
    short, long = (riscv.compile(model).count_instructions(256) for model in loops)
    assert long - short == 1000


@pytest.mark.parametrize(
    "options",
    [(), pytest.param(["--sanitize=address"], marks=pytest.mark.full)],
    ids=["plain", "sanitized"],
)
def test_a_store_past_an_output_is_reported(riscv, options):
    if options:
        require_tool(CROSS)
    g = doubling()
    store = """%planted_output = llvm.load %arg4 : !llvm.ptr -> !llvm.ptr
    %planted = llvm.getelementptr %planted_output[37] : (!llvm.ptr) -> !llvm.ptr, f32
    %planted_zero = llvm.mlir.zero : f32
    llvm.store %planted_zero, %planted : f32, !llvm.ptr\n"""
    model = edited(riscv, g.mlir(), r"(llvm.func @ingot_run\([^\n]*\n)", rf"\1{store}")
    report = "AddressSanitizer: heap-buffer-overflow" if options else "crashed under qemu"
    with pytest.raises(RefusedError, match=report):
        riscv.compile(model, *options).run(g.input_arrays(), 1, 1)


def test_the_core_has_only_the_units_that_the_code_names(riscv):
    riscv.options += ["--march=rv64gc"]
    model = with_assembly(riscv, ".word 0xc0007057")  # vsetivli
    with pytest.raises(RefusedError, match="an instruction that this qemu lacks"):
        riscv.compile(model).run(doubling().input_arrays(), 1, 1)


def grow_inputs(at=1):
    return [np.float32([1, 2, 3]), np.int64(2), np.int64(4), np.int64([at])]


@pytest.mark.parametrize("march", ["rv64gcv", "rv32gcv"])
def test_sizes_that_depend_on_data(riscv, march):
    library = riscv.compile(GROW, "--march", march)
    results = [y.tolist() for y in library.run(grow_inputs(), 3, THREADS)]
    assert results == [[2, 4, 6, 2], [4], [1, 2, 3, 1, 2, 3, 2, 3, 4]]
    # A leak on this path would be reported in the error's place.
    with pytest.raises(RefusedError, match="an index is out of range"):
        library.run(grow_inputs(at=4), 3, THREADS)


def test_a_leak_is_reported(riscv):
    release = r"(llvm.func internal @main.release.*?)llvm.call %[^\n]*"
    with pytest.raises(RefusedError, match=r"leaked \d+ of its blocks"):
        riscv.compile(edited(riscv, GROW.read_text(), release, r"\1")).run(grow_inputs(), 3, 1)


def test_no_failed_allocation_loses_a_block(riscv):
    code, program = riscv.folder / "grow.o", riscv.folder / "main"
    ingot("compile", GROW, "-o", code, *riscv.options)
    build = [require_tool(CROSS), "-static", f"-I{riscv.folder}", INPUTS / "count-blocks.c", code]
    subprocess.run([*build, "-o", program], check=True)
    assert "no block is lost" in emulate(program)


def test_rv32_refuses_an_arena_beyond_its_addresses(riscv):
    g = Graph()
    outer = g.random(Dynamic(3), 1) * g.random(1, Dynamic(5))
    g.output("y", reduce("sum", layers.softmax(outer, 1), 0))
    library = riscv.compile(g.mlir(), "--march=rv32gcv")
    # 2^30 floats are 0 bytes, in 32 bits.
    inputs = [np.ones((2**15, 1), np.float32), np.ones((1, 2**15), np.float32)]
    with pytest.raises(RefusedError, match="a dimension is out of range"):
        library.run(inputs, 1, 1)


def test_a_static_program_runs_on_threads_and_checks_its_core(riscv):
    require_tool(CROSS)
    g = Graph()
    g.output("y", layers.softmax(layers.linear(g.random(1, Dynamic(70), 40), 90)))
    model, program, result = (riscv.folder / name for name in ("m.mlir", "m.exe", "y.npy"))
    model.write_text(g.mlir())
    ingot("compile", model, "-o", program, *riscv.options)
    (x,) = save_arrays(g.input_arrays(), riscv.folder)
    # qemu is given no libraries, so a program that was not static would not start.
    emulate(program, "--input", x, "--output", result, f"--threads={THREADS}")
    assert mismatch(np.load(result), g.outputs["y"].data) is None

    plain = [require_tool("qemu-riscv64"), "-cpu", "rv64,v=false", program, "--input", x]
    done = subprocess.run(plain, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "compiled for riscv64, and this processor lacks v" in done.stderr
