"""Prints a test's answers, pattern by pattern and as a confusion matrix."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import kheplab as kl
from kheplab.cli.output import print_table, say
from kheplab.i18n import _

if TYPE_CHECKING:
    from kheplab.network.report import Answers

MOST_ROWS, MOST_OUTPUTS, MOST_LABELS, MOST_LABELS_IN_JSON = 50, 12, 20, 1_000


def answer_fields(answers: Answers) -> dict[str, Any]:
    fields = vars(answers) | {"accuracy": answers.accuracy, "mean_miss": answers.mean_miss}
    if 0 < len(answers.labels) <= MOST_LABELS_IN_JSON:
        fields["confusion"] = answers.confusion.tolist()
    return fields


def print_patterns(report: kl.Report, patterns: kl.Patterns) -> None:
    shown = sorted((-report.errors).argsort(kind="stable")[:MOST_ROWS].tolist())
    answers, has_targets = report.answers, report.rms is not None
    names = patterns.labels or range(1, len(patterns) + 1)
    columns: dict[str, Iterable[Any]] = {_("pattern"): [names[row] for row in shown]}
    if patterns.widths[1] <= MOST_OUTPUTS or not answers:
        columns[_("outputs")] = map(_numbers, report.outputs_at(shown))
    if answers:
        columns[_("given")] = [_words(one.given[row] for one in answers) for row in shown]
    if answers and has_targets:
        columns[_("wanted")] = [_words(one.wanted[row] for one in answers) for row in shown]
        columns[""] = [_("wrong") * any(_is_wrong(one, row) for one in answers) for row in shown]
    elif has_targets:
        columns[_("targets")] = map(_numbers, patterns.coded_targets.take(shown))
    print_table([*columns], zip(*columns.values(), strict=True), words=len(columns))

    if len(shown) < len(patterns):
        counts = {"a": len(shown), "b": len(patterns)}
        worst = _("These are the {a} worst of {b} patterns.", **counts)
        first = _("These are the first {a} of {b} patterns.", **counts)
        say(f"{worst if has_targets else first} " + _("--out FILE.csv lists them all."))


def print_answers(answers: Answers) -> None:
    if answers.mean_miss is not None:
        say(_("{name} is off by {miss:.4g} on average.", name=answers.name, miss=answers.mean_miss))
    if answers.accuracy is None:
        return
    say()
    if len(answers.labels) <= MOST_LABELS:
        say(_("{name}: wanted (rows) and given (columns)", name=answers.name), "bold")
        counts = ([count or "." for count in row] for row in answers.confusion.tolist())
        rows = ([label, *row] for label, row in zip(answers.labels, counts, strict=True))
        print_table(["", *answers.labels], rows)
    elif mistakes := Counter(pair for pair in answers.pairs if pair[0] != pair[1]):
        say(_("{name}: the commonest mistakes", name=answers.name), "bold")
        rows = ([*pair, count] for pair, count in mistakes.most_common(10))
        print_table([_("wanted"), _("given"), _("times")], rows, words=2)


def _is_wrong(answers: Answers, row: int) -> bool:
    return bool(answers.labels) and answers.wanted[row] not in (None, answers.given[row])


def _numbers(row: Any) -> str:
    first = " ".join(f"{value:.3f}" for value in row[:MOST_OUTPUTS]).replace("nan", "*")
    return first + " ..." * (len(row) > MOST_OUTPUTS)


def _words(values: Iterable[str | float | None]) -> str:
    texts = (f"{value:.5g}" if isinstance(value, float) else value or "*" for value in values)
    return " ".join(texts)
