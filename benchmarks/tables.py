"""Writes Markdown tables."""


def table(heading: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = [heading, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def figure(value: float) -> str:
    """Three significant digits, or all of a whole number's, and never an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
