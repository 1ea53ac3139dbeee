"""What can be taken away from the network lab."""

import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kheplab.desk.base import STATE_FILE
from kheplab.desk.network import NetworkDesk, inspect
from kheplab.desk.project import Material
from kheplab.formats.by_name import save
from kheplab.formats.report_csv import write_report
from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.ui.network.analysis_panel import figure_names
from kheplab.ui.picture import write_figure
from kheplab.ui.shell import Download, exports

type Subject = tuple[Model, Material, Path | None, str]


def downloads(desk: NetworkDesk) -> Iterator[Download]:
    name = desk.name
    yield Download(_("The project's files"), f"{name}.zip", partial(_write_project, desk))
    subject, model = desk.subject(), desk.model
    yield Download(_("The trained network"), f"{name}.json", partial(save, model))
    yield Download(
        _("The weights, for tlearn"),
        f"{name}.{model.training.sweeps}.wts",
        partial(save, model.training),
    )
    yield from exports(model, name)
    yield Download(_("The answers of the test"), "answers.csv", partial(_write_answers, subject))
    yield Download(
        _("The activity of the probed nodes"),
        "activity.csv",
        lambda path: inspect(*subject).write_activity(path),
    )
    figures = {"architecture": _("The network"), "weights": _("Weights")} | figure_names()
    if len(model.training.error_log):
        figures["error"] = _("The error curve")
    for kind, title in figures.items():
        yield Download(title, f"{kind}.png", partial(_write_figure, subject, desk.axes, kind))


def _write_project(desk: NetworkDesk, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in filter(Path.exists, map(desk.file, desk.project.names)):
            archive.write(file, desk.name + file.suffix)
        archive.write(desk.file(STATE_FILE), STATE_FILE)


def _write_answers(subject: Subject, path: Path) -> None:
    inspection = inspect(*subject)
    assert inspection.patterns
    write_report(inspection.report, inspection.patterns, path)


def _write_figure(subject: Subject, axes: tuple[int, int], kind: str, path: Path) -> None:
    write_figure(partial(inspect(*subject, axes).figure, kind), path)
