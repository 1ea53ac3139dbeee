"""The Evolve tab: choose a task, watch the fitness rise, and keep the champion."""

import numpy as np
from nicegui import ui

from kheplab.desk.evolving import Evolved
from kheplab.desk.robot import RobotDesk
from kheplab.i18n import _
from kheplab.lab.tasks import task_name, tasks
from kheplab.plots import colours
from kheplab.ui import controls
from kheplab.ui.controls import Form, Setting, box, button, setting
from kheplab.ui.curve import Line, chart
from kheplab.ui.markup import Tree, hint
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture

MOST_GENERATIONS = 5_000


def evolve_panel(page: Page[RobotDesk]) -> None:
    desk, options, form = page.desk, page.desk.state.evolving, Form(page)

    async def start() -> None:
        form.check()
        await desk.evolve()

    def keep() -> None:
        page.tell(
            _("Saved as {name}, which is now in the list of drivers.", name=desk.keep_champion())
        )

    with box("stack evolving"):
        titles = {
            "explore-v1": _("Explore"),
            "avoid-v1": _("Avoid obstacles"),
            "light-v1": _("Reach the light"),
            "maze-v1": _("Reach the goal"),
        }
        controls.select(
            page,
            _("Task"),
            {name: titles[name] for name in tasks()},
            Setting(lambda: task_name(options.task), desk.choose_task),
        )
        with box("fields"):
            controls.select(
                page,
                _("Start from"),
                {False: _("nothing"), True: _("the driver")},
                setting(options, "from_driver"),
            )
            memories = {
                "": _("as suits the task"),
                "none": _("none"),
                "recurrent": _("recurrent"),
                "hebbian": _("Hebbian"),
            }
            memory = controls.select(page, _("Memory"), memories, setting(options, "memory"))
            page.watch(lambda: memory.set_enabled(not options.from_driver))
            controls.select(
                page,
                _("Method"),
                {"cma-es": "CMA-ES", "ga": _("genetic")},
                setting(options, "optimiser"),
            )
            with box("fields"):
                form.number(_("Seed"), setting(options, "seed"), 0, 2**32, whole=True)
                form.number(
                    _("Generations"),
                    setting(options, "generations"),
                    1,
                    MOST_GENERATIONS,
                    whole=True,
                )
        controls.label(
            page, lambda: _sentence(tasks()[task_name(options.task)].description), "note"
        )
        ui.space()
        with box("bar"):
            controls.start_or_stop(page, _("Start evolving"), "biotech", start).classes("grow")
            button(
                page,
                _("Keep the champion"),
                keep,
                "save",
                enabled=lambda: desk.evolved and not desk.watch,
            )
    Picture(page, lambda: _curve(desk), live=True).classes("grow")


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:] + "."


def _curve(desk: RobotDesk) -> Tree:
    latest = desk.watch.latest if desk.watch else None
    if not (evolved := latest if isinstance(latest, Evolved) else desk.evolved):
        return hint(
            _("Nobody teaches here: networks compete in this world, and the best have offspring.")
        )
    record = evolved.record
    generations = np.arange(1, len(record.best) + 1)
    lines = [
        Line(generations, np.array(record.best), colours.DEEP_SIGNAL, _("best fitness")),
        Line(generations, np.array(record.median), colours.TRAIL, _("median")),
    ]
    last = record.options.generations if desk.watch else len(generations)
    return chart(lines, (380, 310), last, _("generation"), _("The fitness curve"))
