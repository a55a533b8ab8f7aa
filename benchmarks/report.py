"""Turns results into tables."""

from statistics import median

from benchmarks.peers import PEERS
from benchmarks.results import OURS, Timing
from benchmarks.tables import figure, table, verdict
from benchmarks.targets import Measured, findings, share_of_peak


def _ranked_peers(timing: Timing) -> dict[str, str]:
    """Maps titles to names, fastest first. Of IREE's sets of flags, only the better appears."""
    names: dict[str, str] = {}
    for name in sorted(timing.peers, key=timing.speedup):
        names.setdefault(PEERS[name].title, name)
    return names


def speed_table(measured: Measured) -> str:
    rows = []
    for case, result in measured:
        for timing in result.timings:
            of_peak = f"{share_of_peak(case, timing):.0%}" if case.flops else ""
            row = [case.name, str(timing.threads), figure(timing.milliseconds(OURS)), of_peak]
            ranked = _ranked_peers(timing).items()
            row.append(", ".join(f"{t} {figure(timing.milliseconds(name))}" for t, name in ranked))
            if timing.peers:
                speedup = timing.speedup(timing.fastest_peer())
                target = case.target_on(timing.threads)
                goal = f"{target:,g}x {verdict(speedup >= target)}" if target else ""
                row += [f"{speedup:,.2f}x", goal]
            else:
                row += ["", ""]
            rows.append(row)
    return table(["Case", "Threads", "Ingot ms", "Of peak", "Peers' ms", "Speedup", "Target"], rows)


def bandwidth_table(measured: Measured) -> str:
    """Counts each byte as read once and written once, however often a contender touches it."""
    rows = []
    for case, result in measured:
        for timing in result.timings if case.streams else []:
            speeds = (2e-6 * result.input_bytes / median(ms) for ms in (timing.ingot, timing.copy))
            rows.append([case.name, str(timing.threads), *(f"{s:.1f}" for s in speeds)])
    return table(["Case", "Threads", "Ingot GB/s", "One thread's copy GB/s"], rows) if rows else ""


def compile_table(measured: Measured) -> str:
    rows = []
    for case, result in measured:
        seconds, target = result.compile_seconds, case.compile_seconds
        goal = f"{target:g} s {verdict(seconds <= target)}" if target else ""
        sizes = [f"{result.report[key]:,}" for key in ("kernels", "code_bytes", "arena_bytes")]
        rows.append([case.name, *sizes, f"{seconds:.2f}", goal])
    return table(["Case", "Kernels", "Code bytes", "Arena bytes", "Compile CPU s", "Target"], rows)


def cost_table(measured: Measured) -> str:
    """A cell of times has one figure for each number of threads."""
    rows = []
    for case, result in measured:
        if not case.featured:
            continue
        timings = result.timings
        ranked = [{"Ingot": OURS} | _ranked_peers(timing) for timing in timings]
        for title in (title for title in ranked[0] if all(title in names for names in ranked)):
            runs = [(timing, names[title]) for timing, names in zip(timings, ranked, strict=True)]
            rows.append(
                [
                    case.title if title == "Ingot" else "",
                    f"**{title}**" if title == "Ingot" else title,
                    " / ".join(figure(timing.milliseconds(name)) for timing, name in runs),
                    " / ".join(figure(timing.starts[name].milliseconds) for timing, name in runs),
                    figure(max(timing.starts[name].peak_bytes for timing, name in runs) / 1e6),
                    figure(result.shipped_bytes[ranked[0][title]] / 1e3),
                ]
            )
    heading = ["Model", "Run by", "Latency, ms", "First result, ms", "Peak memory, MB"]
    return table([*heading, "Shipped, kB"], rows) if rows else ""


def target_table(measured: Measured) -> str:
    rows = [
        [f.subject, str(f.threads), f"{f.figure:.2f}", f"{f.target:g} {verdict(f.met)}"]
        for f in findings(measured)
    ]
    return table(["Measure", "Threads", "Figure", "Target"], rows) if rows else ""


def left_out(measured: Measured) -> str:
    reasons = {
        (case.name, peer): reason
        for case, result in measured
        for timing in result.timings
        for peer, reason in timing.left_out.items()
    }
    return "\n".join(f"{case}: {peer} is left out: {why}" for (case, peer), why in reasons.items())


def everything(measured: Measured) -> str:
    parts = compile_table, bandwidth_table, cost_table, left_out, speed_table, target_table
    return "\n\n".join(filter(None, (part(measured) for part in parts)))
