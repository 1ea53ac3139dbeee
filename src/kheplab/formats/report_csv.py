"""A test's answers as a table: a row for each pattern."""

from typing import Any

from kheplab.formats.files import PathLike, suffix_of
from kheplab.formats.sheets import write_sheet
from kheplab.network.patterns import Patterns
from kheplab.network.report import Report


def write_report(report: Report, patterns: Patterns, path: PathLike) -> None:
    suffix_of(path, [".csv"])
    columns: dict[str, Any] = {"label": patterns.labels or range(1, len(patterns) + 1)}
    for answers in report.answers:
        columns[f"{answers.name} given"] = answers.given
        columns[f"{answers.name} wanted"] = answers.wanted
    columns |= {f"output {number}": values for number, values in enumerate(report.outputs.T, 1)}
    if report.rms is not None:
        columns["error"] = report.errors
    write_sheet(path, [*columns], zip(*columns.values(), strict=True))
