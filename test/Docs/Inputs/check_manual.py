"""Prints each link of the manual that leads nowhere, and where it and `--help` disagree."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read_prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.S | re.M)


def list_anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def check_links() -> Iterator[str]:
    reached = {PAGES[0]}
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", read_prose(page)):
            target = (page.parent / name).resolve() if name else page
            if target != page:
                reached.add(target)
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                yield f"{page.relative_to(ROOT)}: nothing is at {name}#{anchor}"
    for page in PAGES:
        if page not in reached:
            yield f"{page.relative_to(ROOT)}: no page links to this one"


def get_help(*command: str) -> str:
    return subprocess.check_output(["ingot", *command, "--help"], text=True)


def check_options() -> Iterator[str]:
    helps = [get_help(command) for command in re.findall(r"^  ([a-z]+)  ", get_help(), re.M)]
    offered = set(re.findall(r"^  (--[a-z-]+)", "".join(helps), re.M))
    if not offered:
        yield "`ingot --help` lists no command that has options"
    text = (ROOT / "docs/command-line.md").read_text()
    commands = re.sub(r"^ *ingot-opt .*", "", text, flags=re.M)
    described = set(re.findall(r"--[a-z][a-z-]*", commands))
    for option in sorted(offered - described):
        yield f"docs/command-line.md lacks {option}"
    for option in sorted(described - offered - {"--help", "--version"}):
        yield f"docs/command-line.md has {option}, which no command takes"


if __name__ == "__main__":
    sys.exit("\n".join([*check_links(), *check_options()]) or None)
