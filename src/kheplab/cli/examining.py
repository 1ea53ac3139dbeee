"""`kheplab test` and `kheplab inspect`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab.cli.answers import answer_fields, print_answers, print_patterns
from kheplab.cli.options import AsJson, CodesFile, Resets, Targets, listed
from kheplab.cli.output import figure_or_dash, print_json, print_table, progress_bar, say
from kheplab.i18n import _

LESIONS = _("Lesions")

NetworkName = Annotated[
    str,
    Argument(
        metavar="NETWORK",
        help=_("A .json or .wts file, or a tlearn project for its latest weights."),
    ),
]
DataName = Annotated[
    str | None,
    Argument(
        metavar="DATA", help=_("A .csv file or a tlearn root; by default what it was trained on.")
    ),
]
ProjectName = Annotated[
    str | None, Option(help=_("The project of a .wts file, if its name does not say."))
]
Best = Annotated[
    bool, Option("--best", help=_("Use the weights with the lowest validation error."))
]
Ticks = Annotated[int | None, Option(help=_("Steps on each pattern; by default as in training."))]
BlankInputs = Annotated[bool, Option("--blank-inputs", help=_("No inputs after the first tick."))]


def test(
    network: NetworkName,
    data: DataName = None,
    outputs: Annotated[
        Path | None, Option("--out", "-o", help=_("Write every answer to this .csv file."))
    ] = None,
    codes: CodesFile = None,
    best: Best = False,
    project: ProjectName = None,
    target: Targets = None,
    reset: Resets = None,
    ticks: Ticks = None,
    blank_inputs: BlankInputs = False,
    as_json: AsJson = False,
) -> None:
    from kheplab.formats.files import check_not_read
    from kheplab.formats.report_csv import write_report
    from kheplab.lab.sources import Subject

    subject = Subject.open(network, project).adjusted(best, codes, ticks, blank_inputs)
    patterns, data_path = subject.patterns(data, listed(target), reset)
    if subject.path is None:
        raise kl.FileError(
            _("{root} has no .wts file. Train it first, or name a .json file.", root=network)
        )
    report = kl.verify(subject.model, patterns)
    if outputs:
        check_not_read(outputs, [data_path, subject.data, codes])
        write_report(report, patterns, outputs)
    if as_json:
        files = {"network": subject.path, "data": data_path, "patterns": len(patterns)}
        fields = [*map(answer_fields, report.answers)]
        print_json(
            files | _scores(report) | {"answers": fields, "outputs": report.outputs.tolist()}
        )
        return
    say(_("{network} on {data}", network=subject.path, data=data or data_path.name), "bold")
    print_patterns(report, patterns)
    for answers in report.answers:
        print_answers(answers)
    if report.rms is not None:
        say()
        say(_("RMS error: {rms:.4f}", rms=report.rms))
    if report.accuracy is not None:
        say(_("Accuracy: {share:.1%}", share=report.accuracy))
    if outputs:
        say(_("Wrote {path}", path=outputs))


def inspect(
    network: NetworkName,
    data: DataName = None,
    out: Annotated[
        Path,
        Option("--out", "-o", help=_("The folder for the results. No file in it is overwritten.")),
    ] = Path("kheplab-inspect"),
    only: Annotated[
        list[str] | None,
        Option(
            help=_("architecture, weights, error, activations, confusion, clusters or components.")
        ),
    ] = None,
    kind: Annotated[str, Option("--format", help=_("png, svg or pdf."))] = "png",
    nodes: Annotated[
        str | None,
        Option(help=_("Nodes to analyse, as in 1-3,5; by default the selected or hidden ones.")),
    ] = None,
    components: Annotated[
        tuple[int, int], Option(help=_("The two principal components to draw."))
    ] = (1, 2),
    lesion_nodes: Annotated[
        str | None, Option(help=_("Nodes to cut out, as in 1-3,5."), rich_help_panel=LESIONS)
    ] = None,
    lesion_links: Annotated[
        list[str] | None,
        Option(help=_('Links to cut, as in "3 from i1-i2".'), rich_help_panel=LESIONS),
    ] = None,
    node_share: Annotated[
        float,
        Option(help=_("A random share of the hidden nodes, from 0 to 1."), rich_help_panel=LESIONS),
    ] = 0,
    link_share: Annotated[
        float, Option(help=_("A random share of the links that learn."), rich_help_panel=LESIONS)
    ] = 0,
    seed: Annotated[
        int, Option(help=_("The same seed gives the same result."), rich_help_panel=LESIONS)
    ] = 1,
    codes: CodesFile = None,
    best: Best = False,
    project: ProjectName = None,
    target: Targets = None,
    reset: Resets = None,
    ticks: Ticks = None,
    blank_inputs: BlankInputs = False,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.inspection import Inspection
    from kheplab.lab.sources import Subject

    subject = Subject.open(network, project).adjusted(best, codes, ticks, blank_inputs)
    model, whole, networks = subject.model, subject.model.network, {}
    patterns = (
        subject.patterns(data, listed(target), reset)[0] if data or subject.has_data else None
    )
    scores = {"intact": _scores(kl.verify(model, patterns))} if patterns else {}
    if lesion_nodes or lesion_links or node_share or link_share:
        links = [_link(whole, text) for text in lesion_links or []]
        gone = kl.units(whole, lesion_nodes) if lesion_nodes else []
        lesioned = kl.lesion(
            whole, gone, links, node_share=node_share, link_share=link_share, seed=seed
        )
        networks = subject.lesioned(lesioned, out)
        model = kl.Model.of(networks["lesioned.json"])
        scores |= {"lesioned": _scores(kl.verify(model, patterns))} if patterns else {}
    chosen = kl.units(whole, nodes) if nodes else subject.selected
    inspection = Inspection(model, patterns, chosen, subject.error_log, components)
    with progress_bar() as stage:
        files = inspection.write(
            out, listed(only), "." + kind.lower().lstrip("."), networks, stage(_("Drawing"))
        )

    cut = int((model.network.weights != whole.weights).sum())
    analysis: dict[str, Any] = {}
    if "components" in files:
        analysis["variances"] = inspection.components.variances.tolist()
        analysis["shares"] = inspection.components.shares.tolist()
    if as_json:
        if "clusters" in files:
            analysis |= {
                "leaves": inspection.tree.labels,
                "merges": inspection.tree.merges.tolist(),
            }
        print_json(
            {
                "network": subject.path,
                "scores": scores,
                "links_cut": cut,
                **analysis,
                "files": files,
            }
        )
        return
    if subject.path is None:
        say(_("{root} has no .wts file yet, so these weights are random.", root=network))
    names = {"intact": _("intact"), "lesioned": _("with {n} weights cut", n=cut)}
    rows = [
        [names[key], figure_or_dash(row["rms"], ".4f"), figure_or_dash(row["accuracy"], ".1%")]
        for key, row in scores.items()
    ]
    if rows:
        print_table([str(subject.path or network), _("RMS error"), _("accuracy")], rows)
        say()
    if analysis:
        shares = ", ".join(f"{share:.1%}" for share in analysis["shares"][:6])
        say(_("Variance in the first principal components: {shares}", shares=shares))
    for path in files.values():
        say(_("Wrote {path}", path=path))
    if not files:
        say(_("There is nothing of that kind to draw for this network."))


def _link(network: kl.Network, text: str) -> tuple[list[int], list[int]]:
    receivers, *senders = re.split("from", text, flags=re.IGNORECASE)
    if len(senders) != 1:
        raise kl.InputError(_('Links are written like "3 from i1-i2", not {value}.', value=text))
    return kl.units(network, senders[0]), kl.units(network, receivers)


def _scores(report: kl.Report) -> dict[str, Any]:
    return {"rms": report.rms, "accuracy": report.accuracy}
