"""Runs the manual's examples, page by page."""

import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import kheplab as kl
from kheplab.i18n import CATALOGUES
from kheplab.plots import video

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, folder, monkeypatch, kheplab, tlearn):
    monkeypatch.setattr(video, "MOST_FRAMES", 5)
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists()
    for language, name, code in re.findall(r"```(\w+) ?(\S*)\n(.*?)```", text, re.DOTALL):
        if name:
            (folder / name).write_text(code, "utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "json":
            (folder / "example.json").write_text(code)
            assert kl.load_world("example.json").grid.any()
        elif language == "csv":
            table = folder / "lesson" / "patterns.csv"
            table.parent.mkdir(exist_ok=True)
            with table.open("a") as file:
                file.write(code)
            assert code.splitlines()[-1].startswith(kl.load_situations(table).labels[-1])
        elif language == "sh":  # what needs a real robot is in "text" blocks, and is never run
            for program, command in re.findall(r"^(kheplab|tlearn) (.*)", code, re.MULTILINE):
                {"kheplab": kheplab, "tlearn": tlearn}[program](command)


@pytest.mark.parametrize(
    "lesson", sorted(ROOT.glob("docs/lessons/*.md")), ids=lambda page: page.name
)
def test_the_lessons_call_controls_by_their_names(lesson):
    with (CATALOGUES / "es.po").open("rb") as file:
        names = {entry.string if ".es" in lesson.name else entry.id for entry in read_po(file)}
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(lesson.read_text("utf-8").split()))
    assert bold and {*bold} - names <= {"digits"}
