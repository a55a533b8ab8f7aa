"""Draws each model's speedup over its fastest peer, as an SVG."""

from html import escape

from benchmarks.peers import PEERS
from benchmarks.results import OURS, Timing
from benchmarks.tables import figure
from benchmarks.targets import Measured, by_suite, suite_means

_LABEL_WIDTH, _PANEL_WIDTH, _BAR_WIDTH = 190, 390, 125
_ROW, _TOP, _MARGIN = 20, 62, 16

# The chart brings its own background, since a page's theme need not be the browser's.
_STYLE = """
text { font: 12px sans-serif; fill: #1f2328 }
.head { font-weight: bold }
.note { fill: #59636e; font-size: 11px }
.paper { fill: #ffffff; stroke: #d1d9e0 }
.ahead { fill: #2f81d6 }
.behind { fill: #d9730d }
.level { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .note { fill: #9198a1 }
  .paper { fill: #0d1117; stroke: #3d444d }
  .level { stroke: #f0f6fc }
}"""


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" class="{style}">{escape(words)}</text>'


def _speedup(timing: Timing) -> float:
    return timing.speedup(timing.fastest_peer())


def _bar(x: int, y: int, timing: Timing, unit: float) -> list[str]:
    peer, speedup = timing.fastest_peer(), _speedup(timing)
    ours, theirs = (figure(timing.milliseconds(name)) for name in (OURS, peer))
    width, style = speedup * unit, "ahead" if speedup >= 1 else "behind"
    return [
        f'<rect x="{x}" y="{y - 11}" width="{width:.1f}" height="14" class="{style}"/>',
        f'<path d="M{x + unit:.1f} {y - 14}v{_ROW}" class="level"/>',
        _text(x + max(width, unit) + 5, y, f"{speedup:.2f}x"),
        _text(x + _BAR_WIDTH + 48, y, f"{ours} ms; {PEERS[peer].title} {theirs}", "note"),
    ]


def chart(measured: Measured) -> str:
    measured = [(case, result) for case, result in measured if case.suite.charted]
    timings = [timing for _, result in measured for timing in result.timings]
    counts = sorted({timing.threads for timing in timings})
    left = {threads: _LABEL_WIDTH + i * _PANEL_WIDTH for i, threads in enumerate(counts)}
    unit = _BAR_WIDTH / max(1, *map(_speedup, timings))

    title = "Ingot's speed over that of the fastest peer. The line marks equal speed."
    shapes, y = [_text(_MARGIN, 26, title, "head")], _TOP - 10
    shapes += [_text(x, y, f"{n} thread{'s' * (n > 1)}", "head") for n, x in left.items()]
    for suite, members in by_suite(measured).items():
        y += _ROW + 6
        shapes.append(_text(_MARGIN, y, suite.title, "head"))
        for mean in suite_means(suite, members) if suite.mean_target else []:
            over = f" over {PEERS[suite.mean_peer].title}" if suite.mean_peer else ""
            words = f"geometric mean {mean.figure:.2f}x{over}"
            shapes.append(_text(left[mean.threads], y, words, "note"))
        for case, result in members:
            y += _ROW
            shapes.append(_text(_MARGIN, y, case.title))
            for timing in result.timings:
                shapes += _bar(left[timing.threads], y, timing, unit)

    width, height = _LABEL_WIDTH + len(counts) * _PANEL_WIDTH, y + _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">',
            f"<style>{_STYLE}\n</style>",
            f'<rect x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6" class="paper"/>',
            *shapes,
            "</svg>\n",
        ]
    )
