"""Times work on the GPU with events."""

from collections.abc import Callable, Sequence
from statistics import median

import torch

Call = Callable[[], object]

_ROUNDS = 15
_ROUND_MICROSECONDS = 2000
"""A round repeats a short call for this long, which hides the launch of the graph."""


def _elapsed(call: Call) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    call()
    end.record()
    end.synchronize()
    return 1e3 * float(start.elapsed_time(end))


def _repeated(call: Call, count: int) -> Call:
    def repeat() -> None:
        for _ in range(count):
            call()

    return repeat


def _captured(call: Call) -> Call:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    return lambda: graph.replay()


def microseconds(contenders: Sequence[tuple[Call, bool]]) -> list[float]:
    """Returns the median time of each call, replayed from a graph if its flag says so.

    The contenders take turns, so that a change of the clock reaches them all.
    """
    rounds = []
    for call, in_graph in contenders:
        call()
        count = max(1, int(_ROUND_MICROSECONDS / _elapsed(call)))
        repeated = _repeated(call, count)
        rounds.append((_captured(repeated) if in_graph else repeated, count))
    times = [[_elapsed(run) / count for run, count in rounds] for _ in range(_ROUNDS + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def kernel_microseconds(call: Call) -> list[tuple[str, int, float]]:
    """Returns each kernel's name, launches and time in one call, the slowest first."""
    replay = _captured(call)
    replay()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        replay()
        torch.cuda.synchronize()
    kernels = [(e.key, e.count, e.device_time_total) for e in profile.key_averages()]
    return sorted((kernel for kernel in kernels if kernel[2]), key=lambda kernel: -kernel[2])
