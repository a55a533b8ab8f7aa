"""A slice of the random graphs that `tools/dev fuzz` runs, and the shrinker."""

import pytest

from devtools import fuzz
from devtools.driver import ingot
from devtools.fuzz.sample import find_fault
from harness import CUDA, run

QUICK_BATCHES = {"tosa": 3, "linalg": 1}
FULL_BATCHES = 25


def runner(harness):
    return lambda model, inputs, results: run(harness.compile(model), inputs, results)


@pytest.mark.parametrize(
    ("generator", "batch"),
    [
        pytest.param(generator, batch, marks=[] if batch < quick else pytest.mark.full)
        for generator, quick in QUICK_BATCHES.items()
        for batch in range(FULL_BATCHES)
    ],
)
def test_random_graphs(harness, generator, batch):
    seeds = range(batch * fuzz.BATCH, (batch + 1) * fuzz.BATCH)
    if harness.target == CUDA and not (seeds := fuzz.without_branches(generator, seeds)):
        pytest.skip("each of these graphs branches on its inputs")
    if finding := next(fuzz.search(generator, seeds, runner(harness)), None):
        pytest.fail(str(finding), pytrace=False)


def test_a_planted_fault_shrinks_to_its_op(harness):
    def run_faultily(model, inputs, results):
        return runner(harness)(model.replace("tosa.sub", "tosa.add"), inputs, results)

    seed = next(s for s in range(100) if "tosa.sub" in fuzz.GENERATORS["tosa"](s).mlir())
    assert fuzz.GENERATORS["tosa"](seed).mlir().count("tosa.") > 10
    (finding,) = fuzz.search("tosa", [seed], run_faultily)
    assert "elements are wrong" in finding.fault
    assert str(finding).count("tosa.") == str(finding).count("tosa.sub") == 1


def test_resuming_after_every_stage(harness):
    # The gates would compile the last stage's IR for another target.
    harness.has_gates = False

    def run_in_stages(text, inputs, results):
        model = harness.folder / "model.mlir"
        model.write_text(text)
        stages = "import raise fuse schedule outline tile plan vectorize llvm"
        for stage in stages.split():
            written = model.with_stem(stage)
            ingot("compile", model, "--stop-after", stage, "-o", written, *harness.options[:2])
            model = written
        return run(harness.compile(model), inputs, results)

    assert find_fault([fuzz.GENERATORS["linalg"](1)], run_in_stages) is None
