"""Reads the README and the pages of docs/."""

import re

from conftest import ROOT

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def blocks(language):
    """Each fenced block in that language, as (page, text)."""
    return [(name, block) for name in PAGES
            for block in re.findall(rf"^```{language}\n(.*?)^```", text_of(name), re.M | re.S)]


def table(name, header):
    """The rows under the header that begins so, each a list of cells."""
    lines = text_of(name).split(f"\n| {header} |")[1].split("\n\n")[0].splitlines()[2:]
    assert lines
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines]


def quoted(text):
    return re.findall(r"`([^`\n]+)`", text)
