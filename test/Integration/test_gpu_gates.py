"""The static gates object to planted faults, and find the code that they are meant to check."""

import subprocess

import pytest

import gpu_gates
from cuda_driver import HEADER, kernel
from devtools.graph import Graph, layers
from harness import missing_tool, require_tool


def test_ptxas_objects_to_spills_and_to_bad_ptx(tmp_path):
    """Without ptxas, this test's skip is the sign that no other test assembles its kernels."""
    if not gpu_gates.PTXAS:
        missing_tool("ptxas")
    loads = "".join(f"ld.volatile.global.u32 %v{i}, [%in+{4 * i}];" for i in range(300))
    stores = "".join(f"st.volatile.global.u32 [%out+{4 * i}], %v{i};" for i in range(300))
    path = tmp_path / "k.ptx"
    for body, objection in [(f".reg .b32 %v<300>; {loads}{stores}", "k spills"), ("x;", "refuses")]:
        path.write_text(HEADER + kernel(body))
        assert objection in gpu_gates.check_ptx(path)[0]


@pytest.mark.parametrize(
    ("body", "threads", "objection"),
    [
        ("store volatile i32 1, ptr addrspace(1) @elsewhere", 64, "elsewhere is undefined"),
        (
            "%x = alloca i32, addrspace(5)\nstore volatile i32 1, ptr addrspace(5) %x",
            128,
            "bytes of scratch",
        ),
        ("", 512, "for 256 threads is launched with 512"),
    ],
)
def test_a_code_object_may_need_nothing(tmp_path, body, threads, objection):
    (tmp_path / "k.ll").write_text(
        "@elsewhere = external addrspace(1) global i32\n"
        f"define amdgpu_kernel void @k() #0 !reqd_work_group_size !0 {{\n{body}\nret void\n}}\n"
        'attributes #0 = {"amdgpu-flat-work-group-size"="1,256"}\n'
        f"!0 = !{{i32 {threads}, i32 1, i32 1}}\n"
    )
    options = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj k.ll"
    subprocess.run([require_tool("llc-22"), *options.split()], cwd=tmp_path, check=True)
    subprocess.run([require_tool("ld.lld-22"), "-shared", "k.o"], cwd=tmp_path, check=True)
    (problem,) = gpu_gates.check_code_object((tmp_path / "a.out").read_bytes())
    assert objection in problem


def test_the_gates_see_the_shipped_code_and_64_lanes(gpu):
    if not gpu.has_gates:
        pytest.skip("the gates are off")
    g = Graph()
    g.output("y", layers.softmax(g.random(40, 500)))
    gpu.check(g)
    assert ".entry" in (gpu.folder / "0/model.ptx").read_text()
    assert b".kd\0" in gpu_gates.embedded_code_object(gpu.folder / "0/amd/model.so")
    assert b", 63, " in gpu_gates.embedded_ptx(gpu.folder / "0/64-lanes/model.so")
