"""The lit suite. Run it through the build tree: `lit build/test/Raise`."""

import os
import shlex

import lit.formats

config.name = "Ingot"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "Integration", "Unit"]

config.environment["PATH"] = os.pathsep.join(
    [config.ingot_tools_dir, config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%cc", shlex.quote(config.cc)),
    ("%cxx", shlex.quote(config.cxx)),
    ("%python", shlex.quote(config.python)),
]
