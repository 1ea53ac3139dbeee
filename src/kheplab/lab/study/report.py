"""A study's report: one page of HTML that needs no other file."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from kheplab.formats.files import write_text
from kheplab.i18n import _, language
from kheplab.lab.study.methods import ALL, TEST, TRAINING
from kheplab.lab.study.results import CONFIDENCE, RESAMPLES, Results, Summary
from kheplab.plots.figures import save_figure
from kheplab.plots.fitness import Spread, study_figure

STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #22292f }
body { max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 1em }
td, th { padding: 2px 12px; border-bottom: 1px solid #dfe3e7; text-align: right }
:is(td, th):first-child { text-align: left }
img { max-width: 100% } pre { background: #f7f4ec; padding: 1em; overflow: auto }
"""


def write_report(results: Results, folder: Path) -> None:
    title = escape(results.experiment.title)
    head = f'<!doctype html><html lang="{escape(language())}"><meta charset="utf-8">'
    parts = (
        head,
        f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>",
        *_body(results, folder),
    )
    write_text(folder / "report.html", "\n".join(parts) + "\n")


def heading_of(name: str, measure: str) -> str:
    measures = {
        "clean_runs": _("clean runs"),
        "contact": _("contact"),
        "speed": _("speed"),
        "coverage": _("coverage"),
        "fitness": _("fitness"),
        "accuracy": _("right answers"),
        "rms": _("RMS error"),
        "sweeps": _("sweeps"),
        "converged": _("within tolerance"),
    }
    title, kind = (
        measures.get(measure, measure),
        {TRAINING: _("training"), TEST: _("test")}.get(name),
    )
    return f"{title} ({kind})" if kind else title


def cross_table(summaries: Sequence[Summary]) -> tuple[list[str], list[list[str]]]:
    """A row for each condition, and a column for each measure."""
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for one in summaries:
        median, low, high = map(_figure, (one.median, one.low, one.high))
        cells[one.condition][heading_of(one.set, one.measure)] = (
            f"{median} ({low},\N{NO-BREAK SPACE}{high})"
        )
    headings = [*dict.fromkeys(heading for row in cells.values() for heading in row)]
    rows = [[name, *(row.get(heading, "-") for heading in headings)] for name, row in cells.items()]
    return [_("condition"), *headings], rows


def _body(results: Results, folder: Path) -> Iterator[str]:
    method = _(
        "Each figure is the median over {seeds:,} seeds, with its {level:.0%} interval from "
        "{resamples:,} bootstrap resamples. With fewer than ten seeds, trust the interval little.",
        seeds=len(results.experiment.seeds),
        level=CONFIDENCE,
        resamples=RESAMPLES,
    )
    yield _text("p", method)
    if results.failures:
        yield _text(
            "p", _("Runs that diverged, and are left out of the medians: {n}.", n=results.failures)
        )
    if headlines := results.headlines:
        yield _table(*cross_table(headlines))
        panels: dict[str, dict[str, Spread]] = defaultdict(dict)
        for one in headlines:
            panels[heading_of(one.set, one.measure)][one.condition] = (
                results.values[one[:3]],
                *one[4:],
            )
        save_figure(study_figure(panels), path := folder / "results.png")
        legend = _("A dot is a run, the black mark is the median, and the bar is its interval.")
        picture = base64.b64encode(path.read_bytes()).decode()
        yield f'<img alt="{escape(legend)}" src="data:image/png;base64,{picture}">'
        yield _text("p", legend)
    for world in dict.fromkeys(
        one.set for one in results.summaries if one.set not in (ALL, TRAINING, TEST)
    ):
        yield _text("h3", _("In {world}", world=world))
        yield _table(*cross_table([one for one in results.summaries if one.set == world]))
    yield _text("h2", _("Every run"))
    yield _every_run(results)
    yield _text("h2", _("How it was made"))
    machines = results.manifest()["machines"]
    yield from (
        _text("p", ", ".join(f"{key} {value}" for key, value in one.items())) for one in machines
    )
    yield _text("pre", results.experiment.text)


def _every_run(results: Results) -> str:
    columns = [*dict.fromkeys((one.set, one.measure) for one in results.headlines)]
    rows = (
        [
            condition,
            run.seed,
            *(_figure(run.measures.get(name, {}).get(measure)) for name, measure in columns),
            run.error or run.network or "",
        ]
        for condition, runs in results.runs.items()
        for run in runs
    )
    return _table(
        [_("condition"), _("Seed").lower(), *(heading_of(*one) for one in columns), ""], rows
    )


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def _text(tag: str, words: object) -> str:
    return f"<{tag}>{escape(str(words))}</{tag}>"


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    lines = ["".join(_text("th", one) for one in headings)]
    lines += ("".join(_text("td", cell) for cell in row) for row in rows)
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
