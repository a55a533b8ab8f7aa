"""The executor catches each kind of planted fault, and counts what a kernel does."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cuda_driver import HEADER, drive, kernel, run_kernels
from devtools.locations import ROOT
from harness import require_tool

FAULT_STATUS = 70
WORDS = np.arange(256, dtype=np.uint32)

# Each thread stores its index, and takes that of the thread at the other end.
REVERSE = """.shared .align 16 .b8 tile[256];
  mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 4, %r0;
  st.shared.u32 [%r1], %t;
  bar.sync 0;
  mad.lo.s32 %r2, %t, -4, %r0;
  ld.shared.u32 %r3, [%r2+252];
  barrier.sync 0;
  st.shared.u32 [%r1], %r3;
  shfl.sync.bfly.b32 %r4, %r3, 1, 31, -1;
  mad.wide.u32 %d0, %t, 4, %out;
  st.global.u32 [%d0], %r4;"""


def run(body, threads=64, blocks=1, results=64, given=WORDS, **settings):
    call = "k", given, np.zeros(results, np.uint32), {"threads": threads, "blocks": blocks}
    return drive(run_kernels, HEADER + kernel(body), [call], **settings)


def value_of(outcome):
    assert (outcome.status, outcome.report, outcome.results) == (0, "", [])
    return outcome.value[0]


@pytest.mark.parametrize("settings", [{}, {"reverse": 1}, {"lanes": 64}])
def test_the_kernel_without_a_fault_runs(settings):
    body = REVERSE.replace("1, 31", f"1, {settings.get('lanes', 32) - 1}")
    assert (value_of(run(body, **settings)) == 63 - (WORDS[:64] ^ 1)).all()


ODD = "and.b32 %r9, %t, 1; setp.eq.u32 %p0, %r9, 1; "
LATE = "setp.ge.u32 %p0, %t, 32; "
PLANTED = {
    "store past the end": (
        ("[%d0]", "[%d0+4]", "ILLEGAL_ADDRESS"),
        r"out-of-bounds global store of 4 bytes at offset 256 of 256 bytes "
        r"\(kernel k, PTX line 17, block 0, thread 63\)",
    ),
    "store before the start": (("[%d0]", "[%d0+-4]", "ILLEGAL_ADDRESS"), "at offset -4 of 256"),
    "null pointer": (("4, %out", "4, 0", "ILLEGAL_ADDRESS"), "where nothing is allocated"),
    "shared load past the end": (("+252", "+256", "ILLEGAL_ADDRESS"), "out-of-bounds shared load"),
    "local store past the end": (
        ("bar.sync 0;", ".local .b32 x[2]; st.local.u32 [x+8], 0;", "ILLEGAL_ADDRESS"),
        "out-of-bounds local store",
    ),
    "misaligned vector": (
        ("st.global.u32 [%d0], %r4", "st.v2.u32 [%d0], {%r4, %r4}", "MISALIGNED_ADDRESS"),
        "misaligned global store of 8 bytes at offset 4 .* thread 1",
    ),
    "variable of too little alignment": (
        (".align 16", ".align 2", "MISALIGNED_ADDRESS"),
        "misaligned shared store",
    ),
    "no barrier before a load": (("bar.sync 0;", "", "LAUNCH_FAILED"), "race on shared memory"),
    "no barrier before a store": (
        ("barrier.sync 0;", "", "LAUNCH_FAILED"),
        "race on shared memory: no barrier since thread 31 .* thread 32",
    ),
    "warp barrier for a block's": (
        ("bar.sync 0;", "bar.warp.sync -1;", "LAUNCH_FAILED"),
        "race on shared memory",
    ),
    "two values stored in one place": (
        ("[%r1], %t", "[%r0], %t", "LAUNCH_FAILED"),
        "no barrier since thread 0 used what is stored .* thread 1",
    ),
    "lanes skip a barrier": (
        ("bar.sync 0;", ODD + "@%p0 bra over; bar.sync 0; over:", "LAUNCH_FAILED"),
        "divergent barrier: a thread does not reach it .* thread 1",
    ),
    "a warp skips a barrier": (
        ("bar.sync 0;", LATE + "@%p0 ret; bar.sync 0;", "LAUNCH_FAILED"),
        "divergent barrier: a warp does not reach it .* thread 32",
    ),
    "lanes skip a shuffle": (("shfl", ODD + "@%p0 shfl", "LAUNCH_FAILED"), "divergent warp instr"),
    "lanes exit before a shuffle": (
        ("shfl", ODD + "@%p0 ret; shfl", "LAUNCH_FAILED"),
        "a thread has exited",
    ),
    "shuffle of 64 lanes": (("1, 31", "1, 63", "LAUNCH_FAILED"), "wider than the warp's 32 lanes"),
    "trap": (("bar.sync 0", "trap", "LAUNCH_FAILED"), r"trap \(kernel k"),
    "unknown instruction": (
        ("bar.sync 0", "mul24.lo.s32 %r9, %t, %t", "INVALID_PTX"),
        r"unknown instruction 'mul24.lo.s32' \(kernel k, PTX line 10\)",
    ),
    "unknown modifier": (("ld.shared", "ld.mmio.shared", "INVALID_PTX"), "unknown instruction"),
    "too much shared memory": (("[256]", "[49153]", "INVALID_PTX"), "over 48 KB"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_reported(name):
    (right, wrong, result), report = PLANTED[name]
    assert REVERSE.count(right) == 1
    outcome = run(REVERSE.replace(right, wrong))
    assert re.search(report, outcome.report), outcome.report
    assert (outcome.status, outcome.results[0]) == (FAULT_STATUS, result)


def test_a_race_within_one_warp_is_reported():
    body = REVERSE.replace("+252", "+124")
    assert "race" in run(body.replace("bar.sync 0;", ""), threads=32).report
    ordered = body.replace("bar.sync 0;", "bar.warp.sync -1;")
    assert value_of(run(ordered, threads=32))[0] == 30


def test_fresh_memory_is_poisoned():
    body = """.shared .b32 x; .local .b32 y; ld.shared.u32 %r0, [x]; ld.local.u32 %r1, [y];
      ld.global.u32 %r2, [%out+12]; st.shared.u32 [x], 0; st.local.u32 [y], 0;
      st.global.v4.u32 [%out], {%r0, %r1, %r2, %r3};"""
    assert np.isnan(value_of(run(body, threads=1, blocks=2, results=4)).view(np.float32)).all()


def test_blocks_that_depend_on_their_order_give_another_result_in_reverse():
    body = "mov.u32 %r0, %ctaid.x; st.global.u32 [%out], %r0;"
    assert [value_of(run(body, blocks=5, reverse=r))[0] for r in (0, 1)] == [4, 0]


def test_an_asynchronous_copy_arrives_only_when_it_is_waited_for():
    body = """.shared .align 16 .b8 tile[32];
      cp.async.cg.shared.global [tile], [%in+16], 16, 8; cp.async.commit_group;
      cp.async.ca.shared.global [tile+16], [%in+32], 16; cp.async.commit_group;
      cp.async.wait_group 1;
      ld.shared.v2.u32 {%r0, %r1}, [tile+8]; ld.shared.u32 %r0, [tile+4];
      ld.shared.u32 %r2, [tile+16]; cp.async.wait_all; ld.shared.u32 %r3, [tile+16];
      st.global.v4.u32 [%out], {%r0, %r1, %r2, %r3};"""
    assert value_of(run(body, threads=1, results=4)).tolist() == [5, 0, 0xFFFFFFFF, 8]


@pytest.mark.parametrize(
    ("words", "stride", "conflict", "passes"),
    [
        (1, 0, 1, 1),
        (1, 1, 1, 1),
        (1, 2, 2, 2),
        (1, 32, 32, 32),
        (1, 33, 1, 1),
        (2, 2, 1, 2),
        (2, 4, 2, 4),
        (4, 4, 1, 4),
        (4, 32, 8, 32),
        (4, 36, 1, 4),
    ],
)
def test_bank_conflicts(words, stride, conflict, passes):
    load = {1: "u32 %r2", 2: "v2.u32 {%r2, %r3}", 4: "v4.u32 {%r2, %r3, %r4, %r5}"}[words]
    body = f""".shared .align 16 .b8 tile[8192]; mov.u32 %r0, tile;
      mad.lo.u32 %r1, %t, {4 * stride}, %r0; ld.shared.{load}, [%r1];"""
    (counts,) = run(body, threads=32).counts["launches"]
    assert (counts["worst_bank_conflict"], counts["shared_load_passes"]) == (conflict, passes)
    assert counts["shared_load_bytes"] == 32 * 4 * words


def test_counts():
    body = """mad.wide.u32 %d0, %t, 16, %in; ld.global.v4.f32 {%r0, %r1, %r2, %r3}, [%d0];
      fma.rn.f32 %r0, %r1, %r2, %r3; setp.lt.u32 %p0, %t, 8; @%p0 fma.rn.f32 %r0, %r0, %r0, %r0;
      bar.sync 0; mad.wide.u32 %d1, %t, 32, %out; @%p0 st.global.f32 [%d1], %r0;"""
    counts = run(body, blocks=3).counts
    (launch,) = counts["launches"]
    expected = {
        "global_load_bytes": 1024,
        "global_load_elements": 256,
        "global_load_wide_accesses": 64,
        "global_load_sectors": 32,
        "global_store_bytes": 32,
        "global_store_wide_accesses": 0,
        "global_store_sectors": 8,
        "multiply_adds": 72,
        "barriers": 1,
        "blocks": 1,
    }
    assert {key: launch[key] / 3 for key in expected} == expected
    assert (counts["allocations"], launch["threads"]) == (2, 64)


def leak_memory(cuda):
    cuda.create("MemAlloc_v2", 100)


def leak_stream(cuda):
    cuda.create("StreamCreate", 0)


def leak_context(cuda):
    cuda.create("DevicePrimaryCtxRetain", 0)


def free_twice(cuda):
    pointer = cuda.create("MemAlloc_v2", 100)
    cuda.MemFree_v2(pointer)
    cuda.MemFree_v2(pointer)


def fill_freed_memory(cuda):
    pointer = cuda.create("MemAlloc_v2", 100)
    cuda.MemFree_v2(pointer)
    cuda.MemsetD8Async(pointer, 0, 100, 0)


def allocate_with_no_context(cuda):
    cuda.CtxPopCurrent_v2(None)
    cuda.create("MemAlloc_v2", 100)


def allocate_in_a_capture(cuda):
    cuda.StreamBeginCapture_v2(cuda.create("StreamCreate", 1), 1)
    cuda.create("MemAlloc_v2", 100)


def wait_in_a_capture(cuda):
    stream = cuda.create("StreamCreate", 1)
    cuda.StreamBeginCapture_v2(stream, 1)
    cuda.StreamSynchronize(stream)


@pytest.mark.parametrize(
    ("program", "report"),
    [
        (leak_memory, "leak: 100 bytes"),
        (leak_stream, "leak: 1 of kind 'stream'"),
        (leak_context, "leak: the primary context"),
        (free_twice, "cuMemFree_v2: no such allocation"),
        (fill_freed_memory, "where nothing is allocated"),
        (allocate_with_no_context, "no context is current"),
        (allocate_in_a_capture, "cuMemAlloc_v2: allocation or synchronisation during a capture"),
        (wait_in_a_capture, "cuStreamSynchronize: synchronisation during a capture"),
    ],
)
def test_a_misuse_of_the_driver_is_reported(program, report):
    outcome = drive(program)
    assert report in outcome.report
    assert outcome.status == FAULT_STATUS


def test_the_host_cannot_read_device_memory():
    def program(cuda):
        import ctypes
        import os

        pointer = cuda.create("MemAlloc_v2", 4)
        written = ctypes.CDLL(None).write(os.pipe()[1], ctypes.c_uint64(pointer), 4)
        cuda.MemFree_v2(pointer)
        return written

    assert drive(program).value == -1


def test_a_graph_runs_when_it_is_launched_and_waited_for():
    def program(cuda, text):
        import ctypes

        module = cuda.create("ModuleLoadData", text.encode())
        stream, pinned = cuda.create("StreamCreate", 1), cuda.create("MemAllocHost_v2", 4)
        word, graph = ctypes.c_uint32.from_address(pinned), ctypes.c_uint64()
        word.value = 0
        cuda.StreamBeginCapture_v2(stream, 0)
        cuda.start(module, "k", [0, pinned], stream=stream)
        cuda.StreamEndCapture(stream, ctypes.byref(graph))
        executable = cuda.create("GraphInstantiateWithFlags", graph, 0)
        cuda.GraphDestroy(graph)
        seen = []
        for _ in range(2):
            cuda.GraphLaunch(executable, stream)
            seen.append(word.value)
            cuda.StreamSynchronize(stream)
            seen.append(word.value)
        cuda.GraphExecDestroy(executable)
        cuda.StreamDestroy_v2(stream)
        cuda.MemFreeHost(pinned)
        cuda.ModuleUnload(module)
        return [seen]

    outcome = drive(program, HEADER + kernel("red.global.add.u32 [%out], 1;"))
    assert value_of(outcome) == [0, 32, 32, 64]
    assert (outcome.counts["graph_launches"], len(outcome.counts["launches"])) == (2, 2)


def test_the_driver_can_be_told_to_fail():
    def program(cuda):
        cuda.MemFree_v2(cuda.create("MemAlloc_v2", 4))

    assert drive(program, devices=0).results[0] == "NO_DEVICE"
    outcome = drive(program, fail_call=4)
    assert (outcome.status, outcome.results) == (0, ["OUT_OF_MEMORY"])
    assert outcome.counts["failed_call"] == "cuMemAlloc_v2"


@pytest.mark.full
def test_the_calls_match_nvidias_header():
    folder, include = ROOT / "test/GpuDrivers/Cuda", Path("/usr/local/cuda/include")
    if not (include / "cuda.h").exists():
        pytest.skip(f"{include} has no cuda.h")
    # A call that the header does not declare has no prototype.
    options = "-std=c++20 -fsyntax-only -DINGOT_VENDOR_HEADER -Werror=missing-prototypes"
    command = [require_tool("clang++-22"), *options.split(), "-I", folder, "-isystem", include]
    subprocess.run([*command, *folder.glob("Api*.cpp")], check=True)
