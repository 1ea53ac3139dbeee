"""Runs the manual's examples, page by page."""

import re
import shlex
from pathlib import Path

import pytest

import kheplab as kl
from kheplab.cli import main
from kheplab.plots import video

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, folder, monkeypatch):
    monkeypatch.setattr(video, "MOST_FRAMES", 5)
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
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
        for command in re.findall(r"^kheplab (.*)", code, re.MULTILINE):
            with pytest.raises(SystemExit) as end:
                main(shlex.split(command))
            assert end.value.code == 0, command
