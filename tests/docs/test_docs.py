"""The docs say what the product does: their transcripts and programs are run."""

import re
import shlex
from pathlib import Path

import pytest

from tests.docs.generated import DOCS, up_to_date

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PROMPT = re.compile(r"^\(\d+\) (.*)")


def blocks(language):
    """A block is run when `run` follows its language in the opening fence."""
    return [
        pytest.param(block, id=f"{page.name}-{index}")
        for page in PAGES
        for index, block in enumerate(
            re.findall(rf"(?s)```{language} run\n(.*?)```", page.read_text("utf-8"))
        )
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_up_to_date_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert text == up_to_date(text), "run: make docs"
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("block", blocks("console"))
def test_transcripts(block, command, engine_options, monkeypatch):
    """Every line that is shown is printed, in that order, on either engine."""
    monkeypatch.chdir(ROOT)
    for transcript in block.split("$ nldebug ")[1:]:
        words, *lines = transcript.splitlines()
        typed = [match[1] for line in lines if (match := PROMPT.match(line))]
        done = command(*shlex.split(words), *engine_options, stdin="\n".join(typed))
        printed = iter((done.out + done.err).splitlines())
        for line in lines:
            if line.strip() not in ("", "...") and not PROMPT.match(line):
                assert line in printed, f"{line}\nis not in\n{done.out}{done.err}"


@pytest.mark.parametrize("block", blocks("python"))
def test_programs(block, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(block, {})


def test_every_file_that_the_architecture_names_exists():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    folders = ["", "nldebug", "nldebug/netlogo", "nldebug/devs", "nldebug/devs/effects"]
    named = re.findall(r"`([\w/]+(?:/|\.py|\.yaml))`", page)
    assert len(named) > 50
    assert [name for name in named if not any((ROOT / f / name).exists() for f in folders)] == []
