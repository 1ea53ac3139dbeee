"""What a study found: tidy tables, medians with their intervals, and a manifest."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kheplab.formats.experiment_file import Experiment
from kheplab.formats.files import write_text
from kheplab.formats.json_schema import VERSION, RunEntry
from kheplab.formats.sheets import write_sheet
from kheplab.lab.study.methods import ALL, TEST, TRAINING

RESAMPLES, CONFIDENCE = 2_000, 0.95


class Summary(NamedTuple):
    condition: str
    set: str  # a world, "all" of them, or the "training" or "test" set
    measure: str
    runs: int
    median: float
    low: float
    high: float


class Results:
    def __init__(self, experiment: Experiment, runs: dict[str, list[RunEntry]]) -> None:
        self.experiment, self.runs = experiment, runs
        self.values: dict[tuple[str, str, str], list[float]] = defaultdict(list)
        for condition, _seed, name, measure, value in self.rows:
            self.values[condition, name, measure].append(value)

    @cached_property
    def rows(self) -> list[tuple[str, int, str, str, float]]:
        """Condition, seed, set, measure and value."""
        return [
            (condition, run.seed, name, measure, value)
            for condition, runs in self.runs.items()
            for run in runs
            for name, measures in run.measures.items()
            for measure, value in measures.items()
        ]

    @cached_property
    def summaries(self) -> list[Summary]:
        return [
            Summary(*key, len(values), *median_and_interval(values))
            for key, values in self.values.items()
        ]

    @property
    def headlines(self) -> list[Summary]:
        """Those that are not for a single world."""
        return [summary for summary in self.summaries if summary.set in (ALL, TRAINING, TEST)]

    @property
    def failures(self) -> int:
        return sum(run.error is not None for runs in self.runs.values() for run in runs)

    def write(self, folder: Path) -> None:
        from kheplab.lab.study.report import write_report

        varied = {one.name: one.varied for one in self.experiment.conditions}
        keys = [*dict.fromkeys(key for values in varied.values() for key in values)]
        rows = (
            (name, *(varied[name].get(key) for key in keys), *rest) for name, *rest in self.rows
        )
        write_sheet(
            folder / "results.csv", ["condition", *keys, "seed", "set", "measure", "value"], rows
        )
        write_sheet(folder / "summary.csv", Summary._fields, self.summaries)
        write_text(
            folder / "manifest.json",
            json.dumps(self.manifest(), indent=2, ensure_ascii=False) + "\n",
        )
        write_report(self, folder)

    def manifest(self) -> dict[str, Any]:
        experiment, runs = self.experiment, [run for own in self.runs.values() for run in own]
        return {
            "format": "kheplab-manifest",
            "version": VERSION,
            "title": experiment.title,
            "seeds": [*experiment.seeds],
            "machines": [*{json.dumps(run.machine): run.machine for run in runs}.values()],
            "seconds": round(sum(run.seconds for run in runs), 1),
            "conditions": {
                one.name: one.method.model_dump(exclude_none=True) for one in experiment.conditions
            },
            "experiment": experiment.text,
        }


def median_and_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """By the percentile bootstrap, with fixed draws, so that the same runs give the same report."""
    from scipy.stats import bootstrap

    median = float(np.median(values))
    if min(values) == max(values):
        return median, median, median
    options: dict[str, Any] = {
        "n_resamples": RESAMPLES,
        "confidence_level": CONFIDENCE,
        "batch": 200,
    }
    found = bootstrap(
        (values,), np.median, method="percentile", rng=np.random.default_rng(0), **options
    )
    return median, float(found.confidence_interval.low), float(found.confidence_interval.high)
