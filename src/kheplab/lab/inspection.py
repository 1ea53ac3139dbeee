"""`kheplab inspect` as a whole job: every figure of a network, and the numbers behind them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kheplab.checks import indices, one_of
from kheplab.errors import InputError
from kheplab.formats.by_name import save
from kheplab.formats.files import PathLike, fresh_paths
from kheplab.formats.sheets import write_sheet
from kheplab.formats.tlearn.results import load_error_log
from kheplab.i18n import _
from kheplab.network.analysis import MOST_LEAVES, Components, Tree, cluster, principal_components
from kheplab.network.model import Model
from kheplab.network.patterns import Patterns
from kheplab.network.report import Report, verify
from kheplab.network.result import TrainingResult
from kheplab.plots.activity import (
    MOST_LEAVES_DRAWN,
    activations_figure,
    cluster_figure,
    components_figure,
)
from kheplab.plots.architecture import architecture_figure
from kheplab.plots.figures import save_figure
from kheplab.plots.learning import confusion_figure, error_figure, error_log_figure
from kheplab.plots.weights import weights_figure
from kheplab.work import Progress

FIGURES = ("architecture", "weights", "error", "activations", "confusion", "clusters", "components")
MOST_BITS_IN_A_NAME = 8
MOST_CONFUSED = 1_000  # labels


@dataclass
class Inspection:
    model: Model
    patterns: Patterns | None = None
    nodes: Sequence[int] = ()  # whose activity is analysed; by default the hidden ones
    error_log: Path | None = None  # tlearn's, for a network that has none of its own
    axes: tuple[int, int] = (1, 2)  # the principal components to draw

    def __post_init__(self) -> None:
        topology = self.model.network.topology
        self.nodes = self.nodes or topology.hidden.tolist() or topology.outputs.tolist()
        indices(_("the components"), self.axes, 1, max(len(self.nodes), 2))

    @cached_property
    def report(self) -> Report:
        assert self.patterns
        return verify(self.model, self.patterns)

    @cached_property
    def classes(self) -> list[str] | None:
        """The label of each pattern's target. In a sequence, that says little about the pattern."""
        answers = self.report.answers
        if (
            answers
            and answers[0].accuracy is not None
            and not self.model.network.topology.recurrent
        ):
            return [label or "*" for label in answers[0].wanted]
        return None

    @cached_property
    def labels(self) -> Sequence[str]:
        """A pattern's own label; or its input's, its target's, or its number."""
        assert self.patterns
        if self.patterns.labels:
            return self.patterns.labels
        codes, rows = self.patterns.coded_inputs
        topology, outputs = self.model.network.topology, self.model.fields.outputs
        bits = np.isin(codes, (0, 1)).all()
        known = outputs[0].codes if len(outputs) == 1 else None
        if (
            known
            and {*map(bytes, codes)} <= {*map(bytes, known.vectors)}
            and not self.model.fields.inputs
        ):
            names = known.decode(codes)
        elif bits and topology.inputs > 2 and (codes.sum(axis=1) == 1).all():
            names = [f"i{unit + 1}" for unit in codes.argmax(axis=1)]
        elif bits and 0 < topology.inputs <= MOST_BITS_IN_A_NAME and not outputs:
            names = ["".join(map(str, code)) for code in codes.astype(int)]
        elif self.classes:
            return self.classes
        else:
            return [str(number + 1) for number in range(len(rows))]
        return [names[row] for row in rows]

    @cached_property
    def activity(self) -> NDArray[np.float32]:
        assert self.patterns
        return self.model.network.probe(self.patterns, self.nodes, **self.model.timing)

    @cached_property
    def tree(self) -> Tree:
        """Of each pattern if they are few. Else of each label's mean, or of an even sample."""
        labels, different = self.labels, len({*self.labels})
        if len(labels) > MOST_LEAVES_DRAWN:
            if 2 < different <= min(len(labels) / 2, MOST_LEAVES):
                return cluster(self.activity, labels, average=True)
            labels = self.classes or labels  # they say more about a branch than one name does
        step = -(-len(labels) // MOST_LEAVES)
        return cluster(self.activity[::step], labels[::step])

    @cached_property
    def components(self) -> Components:
        return principal_components(self.activity, self.labels)

    def figures(self) -> dict[str, Callable[[], Figure]]:
        """Those that there is something to draw for."""
        model, patterns = self.model, self.patterns
        figures: dict[str, Callable[[], Figure]] = {
            "architecture": partial(architecture_figure, model),
            "weights": partial(weights_figure, model),
        }
        if len(model.training.error_log):
            figures["error"] = partial(error_figure, model.training)
        elif log := self.error_log:
            figures["error"] = lambda: error_log_figure(*load_error_log(log))
        if patterns:
            figures["activations"] = lambda: activations_figure(
                model, patterns.labelled(self.labels)
            )
            for answers in self.report.answers[:1]:
                if answers.accuracy is not None and len(answers.labels) <= MOST_CONFUSED:
                    figures["confusion"] = partial(confusion_figure, answers)
        if patterns and len(patterns) > 1:
            figures["clusters"] = lambda: cluster_figure(self.tree)
            figures["components"] = lambda: components_figure(
                self.components, *self.axes, self.classes
            )
        return figures

    def figure(self, kind: str) -> Figure:
        if kind not in (figures := self.figures()):
            raise InputError(_("These patterns give nothing to draw here."))
        return figures[kind]()

    def write(
        self,
        folder: PathLike,
        only: Collection[str] = (),
        suffix: str = ".png",
        networks: Mapping[str, Model | TrainingResult] | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Path]:
        """Write the figures, the activity behind them and any `networks`, by file name."""
        only = [one_of("--only", kind, FIGURES) for kind in only] or FIGURES
        figures = {kind: draw for kind, draw in self.figures().items() if kind in only}
        names = {kind: kind + suffix for kind in figures}
        if figures.keys() & {"clusters", "components"}:
            names["activity"] = "activity.csv"
        names |= {name: name for name in networks or {}}
        paths = dict(zip(names, fresh_paths(folder, names.values()) if names else [], strict=True))
        for done, (kind, draw) in enumerate(figures.items(), 1):
            save_figure(draw(), paths[kind])
            if progress:
                progress(done, len(figures))
        if "activity" in paths:
            self.write_activity(paths["activity"])
        for name, network in (networks or {}).items():
            save(network, paths[name])
        return paths

    def write_activity(self, path: Path) -> None:
        topology, projections = self.model.network.topology, self.components.projections
        header = ["label", *(f"node {topology.name(node)}" for node in self.nodes)]
        header += [f"component {number + 1}" for number in range(projections.shape[1])]
        table = np.hstack([self.activity, projections]).round(6).tolist()
        write_sheet(
            path, header, ([label, *row] for label, row in zip(self.labels, table, strict=True))
        )
