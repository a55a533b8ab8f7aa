"""The benchmarks' harness: what it refuses to time, and how it judges what it timed."""

import shutil
from dataclasses import replace
from xml.etree import ElementTree

import onnx
import pytest

from benchmarks import report
from benchmarks.cases import Case, Suite, load_cases
from benchmarks.measure import Method, WrongResultError, far_behind
from benchmarks.pages import write_pages
from benchmarks.results import OURS, Result, Start, Timing, read_results, write_results
from benchmarks.targets import findings
from benchmarks.workloads import WORKLOADS, softmax
from devtools.locations import ROOT

QUICK = Method(threads=[2], rounds=2, seconds=0.001)
SOFTMAX = Case(
    "rows",
    Suite("layers", "Layers"),
    ["onnxruntime"],
    workload={"name": "softmax", "shape": [4, 9]},
)
REPORT = {"kernels": 1, "code_bytes": 2, "arena_bytes": 3}


def made_up(case, **speedups):
    """A result in which each peer takes `speedups[peer]` times as long as Ingot, or else twice."""
    peers = {peer: [speedups.get(peer, 2.0)] * 3 for peer in case.peers}
    starts = dict.fromkeys(case.peers, Start(29, 200)) | {OURS: Start(10, 100)}
    timings = [Timing(n, [1.0] * 3, peers, [1.0], starts, peak_gigaflops=700) for n in (1, 2)]
    return case, Result("a machine", REPORT, 1.0, 8, dict.fromkeys(starts, 1000), timings)


def test_times_a_case_and_leaves_out_a_peer_that_cannot_load_it(tmp_path):
    result = QUICK.measure(replace(SOFTMAX, peers=["onnxruntime", "litert"]), tmp_path)
    [timing] = result.timings
    assert len(timing.ingot) == 2
    assert min(timing.ingot + timing.peers["onnxruntime"]) > 0
    assert (list(timing.peers), list(timing.left_out)) == (["onnxruntime"], ["litert"])
    assert result.shipped_bytes[OURS] < 100_000 < result.shipped_bytes["onnxruntime"]

    write_results(tmp_path / "results.json", {"rows": result})
    assert read_results(tmp_path / "results.json") == {"rows": result}


def test_does_not_time_a_wrong_result(tmp_path, monkeypatch):
    def mismatched(shape):
        """Ingot's model adds a mask, and the peer's ignores that input."""
        graph, peer_model = softmax(shape, masked=True)
        model = onnx.load_from_string(peer_model)
        model.graph.node[1].input[0] = "x0"
        return graph, model.SerializeToString()

    monkeypatch.setitem(WORKLOADS, "softmax", mismatched)
    with pytest.raises(WrongResultError, match="output 0 differs from onnxruntime's"):
        QUICK.measure(SOFTMAX, tmp_path)


def test_drops_only_peers_that_are_far_behind():
    peers = {"best": [2.0, 9.0], "close": [9.0, 2.5], "far": [3.0, 3.0]}
    assert far_behind(Timing(1, [1.0, 1.0], peers)) == {"far"}
    assert far_behind(Timing(1, [0.1, 0.1], peers)) == set(peers)


def test_holds_a_suite_to_the_fastest_peer_of_each_case():
    cases = load_cases()
    measured = [
        made_up(cases["onnx-minilm"], openvino=0.9),
        made_up(cases["onnx-resnet50"], onnxruntime=1.225),
        made_up(cases["vww"], openvino=1.1),
        made_up(cases["linear-512x768x768"]),
    ]
    verdicts = [(round(f.figure, 2), f.met) for f in findings(measured) if f.threads == 1]
    assert verdicts == [(1.05, False), (2, True), (2.9, False), (2, True), (0.86, False)]
    assert "| 0.90x   | 1x MISSED |" in report.speed_table(measured)


def test_rewrites_the_docs_in_place(tmp_path):
    pages = ["performance.md", "benchmarks.md"]
    for page in pages:
        shutil.copy(ROOT / "docs" / page, tmp_path)
    measured = [made_up(case) for case in load_cases().values()]
    write_pages(measured, tmp_path)
    once = [(tmp_path / page).read_text() for page in pages]
    write_pages(measured, tmp_path)

    assert [(tmp_path / page).read_text() for page in pages] == once
    assert report.cost_table(measured) in once[0]
    assert report.compile_table(measured) in once[1]
    words = list(ElementTree.parse(tmp_path / "performance.svg").getroot().itertext())
    assert words.count("2.00x") == 2 * sum(case.suite.charted for case, _ in measured)
