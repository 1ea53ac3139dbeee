"""`kheplab evolve` and `kheplab study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import WORLD_HELP, AsJson, Threads, in_panel
from kheplab.cli.output import print_json, print_table, progress_bar, say
from kheplab.console import warn
from kheplab.i18n import _
from kheplab.shell import quoted

if TYPE_CHECKING:
    from kheplab.evolution.search import Retest
    from kheplab.lab.breeding import Breeding

TASK, NETWORK, SEARCH = _("The task"), _("The network"), _("The search")
Listing = Annotated[bool, Option("--list", help=_("List what is built in."))]


def evolve(
    task: Annotated[
        str | None,
        Argument(help=_("A task, or an experiment with one condition; explore by default.")),
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help=_("The folder to write; by default a new one."))
    ] = None,
    worlds: Annotated[list[str] | None, in_panel(TASK, WORLD_HELP, "--world", "-w")] = None,
    test_worlds: Annotated[
        list[str] | None,
        in_panel(TASK, _("A world in which only the champion is tried."), "--test-world"),
    ] = None,
    runs: Annotated[int | None, in_panel(TASK, _("Runs from random starts."))] = None,
    steps: Annotated[int | None, in_panel(TASK, _("Steps in a run."))] = None,
    fitness: Annotated[
        str | None, in_panel(TASK, _("Your own, as my.py:fitness, a function of scores."))
    ] = None,
    traced: Annotated[
        bool | None, in_panel(TASK, _("Give that function every step too."), "--traced")
    ] = None,
    hidden: Annotated[int | None, in_panel(NETWORK, _("Hidden nodes."))] = None,
    memory: Annotated[str | None, in_panel(NETWORK, _("none, recurrent or hebbian."))] = None,
    symmetric: Annotated[
        bool | None, in_panel(NETWORK, _("The same on the left as on the right."))
    ] = None,
    limit: Annotated[float | None, in_panel(NETWORK, _("The largest size of a weight."))] = None,
    start: Annotated[
        str | None, in_panel(NETWORK, _("A controller to start from, such as classic."))
    ] = None,
    optimiser: Annotated[str | None, in_panel(SEARCH, _("cma-es, the default, or ga."))] = None,
    population: Annotated[
        int | None,
        in_panel(SEARCH, _("Controllers in a generation; {n} by default.", n=defaults.POPULATION)),
    ] = None,
    generations: Annotated[
        int | None, in_panel(SEARCH, _("In all; {n} by default.", n=defaults.GENERATIONS))
    ] = None,
    sigma: Annotated[float | None, in_panel(SEARCH, _("The size of the first mutations."))] = None,
    seed: Annotated[int | None, in_panel(SEARCH, _("The same seed gives the same result."))] = None,
    resume: Annotated[
        bool, Option("--resume", help=_("Go on from the checkpoint in --out, exactly."))
    ] = False,
    threads: Threads = None,
    listing: Listing = False,
    as_json: AsJson = False,
) -> None:
    named = {name: value for name, value in locals().items() if value is not None}
    from kheplab.lab.breeding import CHAMPION
    from kheplab.lab.tasks import tasks

    if listing:
        rows = [
            (name, ", ".join(entry.worlds), entry.description) for name, entry in tasks().items()
        ]
        return _print_listing(
            ["task", "worlds", "description"], [_("task"), _("worlds"), ""], rows, as_json
        )
    with progress_bar() as stage:
        breeding = _breeding(named, stage(_("Starting")))
        goal, folder, show = breeding.breed.entry.generations, breeding.folder, stage(_("Evolving"))

        def report(evolution: kl.Evolution) -> None:
            stage(_("Best fitness {value:.3f}", value=evolution.history[-1].max()), keep=True)
            show(evolution.generation, goal)

        try:
            champion = breeding.run(threads, report)
        except KeyboardInterrupt:
            if (folder / CHAMPION).exists():
                command = f"kheplab evolve --resume --out {quoted(folder)}"
                warn(_("Stopped. To go on: {command}", command=command))
            raise
        retests = breeding.evolution.retest(champion, threads, stage(_("Testing the champion")))
    return _print_champion(breeding, retests, as_json)


def _breeding(named: dict[str, Any], progress: Any) -> Breeding:
    from kheplab.formats.json_schema import EvolveEntry
    from kheplab.lab.breeding import Breeding
    from kheplab.lab.study.study import one_evolution

    settings = {name: value for name, value in named.items() if name in EvolveEntry.model_fields}
    if named["resume"]:
        if "out" not in named or "seed" in named or settings.keys() - {"generations"}:
            raise kl.InputError(
                _("--resume needs --out, and takes all but --generations from there.")
            )
        return Breeding.resumed(named["out"], settings.get("generations"), progress)
    entry, seed = one_evolution(settings.pop("task", EvolveEntry().task))
    return Breeding.new(
        entry.model_copy(update=settings), named.get("seed", seed), named.get("out")
    )


def _print_champion(breeding: Breeding, retests: list[Retest], as_json: bool) -> None:
    from kheplab.lab.breeding import CHAMPION, FIGURE

    evolution, folder = breeding.evolution, breeding.folder
    if as_json:
        tests = [
            {
                "world": one.world,
                "seen": one.is_seen,
                "fitness": one.fitness,
                **one.scores.summary(),
            }
            for one in retests
        ]
        facts = {
            "task": evolution.task.name,
            "seed": evolution.seed,
            "generations": evolution.generation,
        }
        return print_json(facts | {"champion": folder / CHAMPION, "tests": tests})
    say(
        _(
            "The champion of {n:,} generations, on starts that it was not selected on:",
            n=evolution.generation,
        )
    )
    headings = [
        _("world"),
        "",
        _("fitness"),
        _("clean runs"),
        _("contact"),
        _("speed"),
        _("coverage"),
    ]
    rows = (
        [
            one.world,
            _("evolved here") if one.is_seen else _("unseen"),
            *(f"{value:.3f}" for value in (one.fitness, *one.scores.summary().values())),
        ]
        for one in retests
    )
    print_table(headings, rows, words=2)
    written = f"{folder / CHAMPION}, {folder / FIGURE}"
    return say(_("Wrote {path}", path=written))


def study(
    experiment: Annotated[
        str | None, Argument(help=_("A .toml file, or the name of a built-in one."))
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help=_("The folder to write; NAME-study by default."))
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help=_("Run on this Dask scheduler's workers."))
    ] = None,
    check: Annotated[
        bool, Option("--check", help=_("Only check the file, and count the runs."))
    ] = False,
    threads: Threads = None,
    listing: Listing = False,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.study.report import cross_table
    from kheplab.lab.study.study import load_experiment, shipped_experiments

    if listing or experiment is None:
        rows = [
            (name, load_experiment(path).title, path)
            for name, path in shipped_experiments().items()
        ]
        return _print_listing(
            ["experiment", "title", "path"], [_("experiment"), "", ""], rows, as_json
        )
    planned = kl.Study(experiment, out)
    counts = {"runs": len(planned.keys), "waiting": len(planned.waiting)}
    warn(_("Runs: {runs:,}, of which {waiting:,} are still to do.", **counts), style="")
    if check:
        return print_json(counts) if as_json else None
    try:
        with progress_bar() as stage:
            results = planned.run(
                threads=threads, scheduler=scheduler, progress=stage(planned.experiment.title)
            )
    except KeyboardInterrupt:
        warn(_("Stopped. The runs that ended are kept, and the same command goes on from there."))
        raise
    if results.failures:
        warn(_("Runs that diverged, and are left out of the medians: {n}.", n=results.failures))
    if as_json:
        return print_json([summary._asdict() for summary in results.summaries])
    print_table(*cross_table(results.headlines))
    return say(_("Wrote {path}", path=planned.folder / "report.html"))


def _print_listing(keys: list[str], headings: list[str], rows: list[Any], as_json: bool) -> None:
    if as_json:
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    else:
        print_table(headings, rows, words=len(keys))
