"""Puts results into the docs, between comments that name the part."""

import re
from pathlib import Path

from benchmarks import report
from benchmarks.chart import chart
from benchmarks.targets import Measured


def _fill(page: Path, **parts: str) -> None:
    text = page.read_text()
    for name, part in parts.items():
        pattern = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        if not (place := pattern.search(text)):
            raise ValueError(f"{page} has no place for its {name}")
        text = f"{text[: place.start()]}\n{part}\n\n{text[place.end() :]}"
    page.write_text(text)


def write_pages(measured: Measured, docs: Path) -> None:
    machines = " and on ".join(sorted({result.machine for _, result in measured}))
    (docs / "performance.svg").write_text(chart(measured))
    _fill(
        docs / "performance.md",
        machine=f"Measured on {machines}.",
        costs=report.cost_table(measured),
    )
    _fill(
        docs / "benchmarks.md",
        speeds=report.speed_table([pair for pair in measured if not pair[0].suite.charted]),
        bandwidth=report.bandwidth_table(measured),
        sizes=report.compile_table(measured),
    )
