"""The One step tab: backpropagation on one pattern, with its real numbers."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from kheplab.desk.network import NetworkDesk
from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.network.patterns import Patterns
from kheplab.network.workings import BackpropStep, backprop_step
from kheplab.ui.controls import box, button
from kheplab.ui.markup import Tree, div, figure, row, small_figure, table, tag
from kheplab.ui.network.stepper import pattern_stepper
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow

MOST_ROWS, MOST_TERMS = 150, 4
LEARNED = 0.001  # a pattern's error
type Worked = tuple[BackpropStep, list[str]]  # with the names of the units


class StepPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._desk, self._step = page.desk, Slow(page, _work_out)
        with box("stack grow"):
            with box("bar"):
                pattern_stepper(page)
                button(page, _("Make these changes"), self._take, "check", "main")
            Picture(page, self._picture).classes("grow")

    async def _take(self) -> None:
        await self._desk.take_step(self._desk.pattern)

    def _picture(self) -> Tree:
        desk = self._desk
        return self._step.drawn(
            _draw, desk.model, desk.project.material.patterns, desk.pattern, desk.step_options()
        )


def _work_out(model: Model, patterns: Patterns, position: int, options: dict[str, Any]) -> Worked:
    return backprop_step(model.network, patterns, position, **options), model.unit_names()


def _draw(worked: Worked) -> Tree:
    step, names = worked
    topology = step.network.topology
    nodes = np.union1d(topology.hidden, topology.outputs).tolist()
    forward = (
        row(
            names[unit],
            figure(step.workings.sum_of(unit).net),
            figure(step.workings.activity[unit]),
        )
        for unit in nodes[:MOST_ROWS]
    )
    misses = [
        step.targets[topology.outputs] - outputs
        for outputs in (step.workings.activity[topology.outputs], step.outputs_after)
    ]
    before, after = (f"{np.nansum(miss**2) / 2:.4g}" for miss in misses)
    blame = _(
        "An output's error is target − activity. Another node's is the sum of "
        "weight × δ over those that it feeds."
    )
    if step.loss == "cross-entropy":
        blame += " " + _("With cross-entropy, an output's slope counts as 1.")
    return div(
        "steps",
        _stage(
            "1. " + _("Forward"),
            _("Each node sums weight × activity, and squashes the sum."),
            [_("node"), _("sum"), _("activity")],
            forward,
        ),
        _stage(
            "2. " + _("Backward"),
            blame,
            [_("node"), "", _("error"), "× " + _("slope"), "= δ"],
            _backward(step, names, nodes[::-1][:MOST_ROWS]),
        ),
        _stage(
            "3. " + _("Change the weights"),
            _(
                "change = rate ({rate:g}) × the receiver's δ × the sender's activity. "
                "Momentum is left out.",
                rate=step.rate,
            ),
            [_("link"), "δ", _("activity"), _("change"), _("weight"), ""],
            _changes(step, names),
        ),
        div(
            "total",
            tag("span", _("The error of this pattern goes from {a} to {b}.", a=before, b=after)),
            tag(
                "span", _("Little is left to learn. Press Forget to see a larger step."), cls="note"
            )
            if float(before) < LEARNED
            else None,
        ),
    )


def _stage(title: str, rule: str, headings: list[str], rows: Iterable[Tree]) -> Tree:
    return div(
        "stack stage",
        div("heading", title),
        div("note", rule),
        div("scroll", table(headings, rows, "numbers")),
    )


def _backward(step: BackpropStep, names: list[str], nodes: list[int]) -> Iterator[Tree]:
    network, receivers = step.workings.network, step.network.topology.receivers
    for unit in nodes:
        links = step.blame(unit)
        terms = [
            f"{figure(network.weights[link])} × {small_figure(step.deltas[receivers[link]])}"
            for link in links[:MOST_TERMS]
        ] + ["…"] * (len(links) > MOST_TERMS)
        if not np.isnan(step.targets[unit]):
            terms.insert(
                0, f"{figure(step.targets[unit])} − {figure(step.workings.activity[unit])}"
            )
        working = div(
            "working", (tag("div", "+ " * (n > 0) + term) for n, term in enumerate(terms))
        )
        yield row(
            names[unit],
            working,
            small_figure(step.errors[unit]),
            small_figure(step.slopes[unit]),
            tag("b", small_figure(step.deltas[unit])),
        )


def _changes(step: BackpropStep, names: list[str]) -> Iterator[Tree]:
    topology, sent = step.network.topology, step.workings.sent
    old, new = step.workings.network.weights, step.network.weights
    learning = np.flatnonzero(~topology.fixed)
    for link in learning[np.argsort(-topology.receivers[learning], kind="stable")][:MOST_ROWS]:
        sender, receiver = topology.senders[link], topology.receivers[link]
        yield row(
            f"{names[sender]} → {names[receiver]}",
            small_figure(step.deltas[receiver]),
            figure(sent[link]),
            tag("b", small_figure(new[link] - old[link])),
            figure(old[link]),
            "→ " + figure(new[link]),
        )
