"""A user's project, which finds the package and adds a model."""

import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

from devtools.locations import INGOT
from harness import missing_tool, require_tool
from onnx_models import build

BUILD = INGOT.parents[1]

MAIN = """
#define INGOT_WITH_POOL
#include "add-one.h"
#include <stdio.h>

int main(void) {
  static float x[ADD_ONE_INPUT_X_ELEMENTS] = {1}, y[ADD_ONE_OUTPUT_Y_ELEMENTS];
  static char arena[ADD_ONE_ARENA_BYTES(2)] __attribute__((aligned(INGOT_ARENA_ALIGNMENT)));
  const void *inputs[] = {x};
  void *outputs[] = {y};
  struct ingot_pool *pool = ingot_pool_create(2);
  int status = add_one_run(arena, sizeof arena, NULL, inputs, outputs, ingot_pool_executor(pool));
  printf("%g %s", y[0], add_one_descriptor()->target);
  return status;
}
"""

RISCV = """
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(CMAKE_C_COMPILER riscv64-linux-gnu-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
"""


def execute(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Project:
    def __init__(self, folder: Path) -> None:
        require_tool("cmake")
        if not (BUILD / "share/cmake/Ingot").is_dir():
            missing_tool("Ingot's CMake package")
        self.source, self.build = folder / "my project", folder / "my build"
        (self.source / "models").mkdir(parents=True)
        self.program = self.build / "main"
        model = build(
            "(float[n, 300] x) => (float[n, 300] y) { y = Add(x, w) }", w=np.ones(300, "f")
        )
        self.model = self.source / "models/add one.onnx"
        onnx.save(model, self.model, save_as_external_data=True, location="the weights")

    def configure(self, *options: str, language="C", arguments="", prefix=BUILD) -> None:
        main = "main.c" if language == "C" else "main.cpp"
        (self.source / main).write_text(MAIN)
        (self.source / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.10)
            project(User {language})
            find_package(Ingot 0.1 REQUIRED)
            ingot_add_model(add-one "models/add one.onnx" DIMS n=2 {arguments})
            add_executable(main {main})
            target_link_libraries(main PRIVATE add-one)
        """)
        execute(
            "cmake", "-S", self.source, "-B", self.build, f"-DCMAKE_PREFIX_PATH={prefix}", *options
        )

    def make(self) -> bool:
        """Returns whether that compiled the model."""
        return "Compiling the model" in execute("cmake", "--build", self.build)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(("generator", "language"), [("Ninja", "C"), ("Unix Makefiles", "CXX")])
def test_rebuilds_when_the_model_or_its_data_changes(project, generator, language):
    require_tool("ninja" if generator == "Ninja" else "make")
    project.configure(f"-G{generator}", f"-DCMAKE_{language}_FLAGS=-mavx2", language=language)
    assert project.make()
    assert execute(project.program) == "2 x86-64-v3"
    assert not project.make()

    np.full(300, 5, "f").tofile(project.model.with_name("the weights"))
    assert project.make()
    assert execute(project.program) == "6 x86-64-v3"

    model = onnx.load(project.model, load_external_data=False)
    model.graph.node[0].op_type = "Sub"
    project.model.write_bytes(model.SerializeToString())
    assert project.make()
    assert execute(project.program) == "-4 x86-64-v3"


@pytest.mark.parametrize(
    ("flags", "core"),
    [
        ("", "rv64,v=true,vext_spec=v1.0"),
        ("-march=rv64gc", "rv64,v=false"),
        ("-mcpu=sifive-u74", "rv64,v=false"),
    ],
)
def test_follows_a_cross_toolchain(project, tmp_path, flags, core):
    require_tool("riscv64-linux-gnu-gcc")
    (tmp_path / "riscv.cmake").write_text(RISCV)
    project.configure(f"-DCMAKE_TOOLCHAIN_FILE={tmp_path}/riscv.cmake", f"-DCMAKE_C_FLAGS={flags}")
    project.make()
    assert execute(require_tool("qemu-riscv64"), "-cpu", core, project.program) == "2 riscv64"


def test_an_installation_can_move(project, tmp_path):
    execute("cmake", "--install", BUILD, "--prefix", tmp_path / "installed")
    moved = (tmp_path / "installed").rename(tmp_path / "moved here")
    project.configure(arguments="TARGET x86-64 OPTIONS --cpu x86-64-v3", prefix=moved)
    assert f"Ingot_DIR:PATH={moved}/" in (project.build / "CMakeCache.txt").read_text()
    project.make()
    assert execute(project.program) == "2 x86-64"


def test_a_misspelt_keyword_is_refused(project):
    with pytest.raises(AssertionError, match="but found 'OPTION;-x'"):
        project.configure(arguments="TARGET host OPTION -x")
