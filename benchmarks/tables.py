"""Writes results as Markdown tables."""

from statistics import median

from benchmarks.measure import Result


def table(heading: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = [heading, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def speed_table(results: list[Result], peak_gigaflops: float) -> str:
    rows = []
    for result in results:
        case = result.case
        for timing in result.timings:
            possible = peak_gigaflops * 1e6 * median(timing.ingot) * timing.threads
            of_peak = f"{case.flops / possible:.0%}" if case.flops else ""
            ours = [f"{median(timing.ingot):.4g}", of_peak]
            for name, milliseconds in timing.peers.items():
                ratio, target = timing.speedup(name), case.peers[name].target_on(timing.threads)
                goal = f"{target:.2f}x {verdict(ratio >= target)}" if target else ""
                theirs = [name, f"{median(milliseconds):.4g}", f"{ratio:.2f}x", goal]
                rows.append([case.name, str(timing.threads), *ours, *theirs])
    heading = ["Case", "Threads", "Ingot ms", "Of peak", "Peer", "Peer ms", "Speedup", "Target"]
    return table(heading, rows)


def bandwidth_table(results: list[Result]) -> str:
    """Counts each byte as read once and written once, however often a contender touches it."""
    rows = []
    for result in results:
        for timing in result.timings:
            speeds = (2e-6 * result.input_bytes / median(ms) for ms in (timing.ingot, timing.copy))
            rows.append([result.case.name, str(timing.threads), *(f"{s:.1f}" for s in speeds)])
    return table(["Case", "Threads", "Ingot GB/s", "One thread's copy GB/s"], rows)


def compile_table(results: list[Result]) -> str:
    rows = []
    for result in results:
        seconds, target = result.compile_seconds, result.case.compile_seconds
        goal = f"{target:g} s {verdict(seconds <= target)}" if target else ""
        sizes = [f"{result.library.report[k]:,}" for k in ("kernels", "code_bytes", "arena_bytes")]
        rows.append([result.case.name, *sizes, f"{seconds:.2f}", goal])
    return table(["Case", "Kernels", "Code bytes", "Arena bytes", "Compile CPU s", "Target"], rows)
