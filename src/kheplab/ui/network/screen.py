"""The network lab: training on the left, and a tab for each way of looking at the network."""

from collections.abc import Iterator
from functools import partial

from nicegui import ui

from kheplab.desk.network import NetworkDesk
from kheplab.desk.network_script import network_script
from kheplab.i18n import _
from kheplab.ui import controls, shell
from kheplab.ui.controls import Tabs, box, setting
from kheplab.ui.network.activity_panel import ActivityPanel
from kheplab.ui.network.analysis_panel import AnalysisPanel
from kheplab.ui.network.build_panel import BuildPanel
from kheplab.ui.network.downloads import downloads
from kheplab.ui.network.learning_panel import LearningPanel
from kheplab.ui.network.opening import Opening
from kheplab.ui.network.pad_panel import PadPanel
from kheplab.ui.network.patterns_panel import PatternsPanel
from kheplab.ui.network.step_panel import StepPanel
from kheplab.ui.network.testing_panel import TestingPanel
from kheplab.ui.network.training_card import TrainingCard
from kheplab.ui.page import Page
from kheplab.ui.shell import GuideStep


def network_lab(page: Page[NetworkDesk]) -> None:
    desk, opening = page.desk, Opening(page)
    shell.top_bar(
        page,
        "/networks",
        partial(network_script, desk),
        partial(downloads, desk),
        opening.fill_menu,
    )
    shell.guide(page, [*_guide(desk)])
    titles = {
        "build": _("Network"),
        "patterns": _("Patterns"),
        "learning": _("Learning"),
        "activity": _("Activity"),
        "step": _("One step"),
        "test": _("Test"),
        "analysis": _("Analysis"),
        "pad": _("Digit pad"),
    }
    needing_a_network = {
        "learning": LearningPanel,
        "activity": ActivityPanel,
        "step": StepPanel,
        "test": TestingPanel,
        "analysis": AnalysisPanel,
    }
    with box("network-lab"):
        with box("card stack roomy training-card"):
            with box("bar"):
                ui.label(desk.name).classes("title grow one-line")
                controls.changing_menu(_("Open"), "folder_open", opening.fill_menu, "plain")
            TrainingCard(page)
        with box("card stack"):
            tabs = Tabs(page, titles, setting(desk.state, "tab"))
            with tabs.panel("build"):
                BuildPanel(page)
            with tabs.panel("patterns"):
                PatternsPanel(page)
            for name, panel in needing_a_network.items():
                with tabs.panel(name):
                    with page.only_if(lambda: desk.is_ready, "split grow"):
                        panel(page)
                    with page.only_if(lambda: not desk.is_ready, "hint grow"):
                        ui.label(_("First put right the mistake that the Network tab shows."))
            with tabs.panel("pad"):
                PadPanel(page, partial(opening.example, "digits", "pad"))


def _guide(desk: NetworkDesk) -> Iterator[GuideStep]:
    def shows(tab: str) -> bool:
        return desk.state.tab == tab

    yield GuideStep(
        _("This text describes the network beside it. Open Patterns to see what it must learn."),
        "tab-patterns",
        partial(shows, "patterns"),
        is_optional=True,
    )
    yield GuideStep(
        _("Each row has inputs and the answer wanted. Press Train, and watch the error fall."),
        "train-buttons",
        lambda: desk.stages.now,
    )
    yield GuideStep(
        _("Blue weights excite and orange ones inhibit. Open Test to see whether it has learned."),
        "tab-test",
        partial(shows, "test"),
        is_optional=True,
    )
    yield GuideStep(
        _("Activity shows how it gets each answer, and One step shows how it learns."),
        "tab-activity",
        partial(shows, "activity"),
        is_optional=True,
    )
    yield GuideStep(
        _("Now try the Digit pad. Open has more examples, and takes your own tables."),
        "tab-pad",
    )
