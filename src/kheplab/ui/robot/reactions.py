"""The reactions that a user can choose from, in words and signs."""

from collections.abc import Callable
from functools import partial

from kheplab.desk.teaching import REACTIONS, speeds_of
from kheplab.i18n import _
from kheplab.lab.reaction import in_words
from kheplab.ui.controls import icon_button
from kheplab.ui.page import AnyPage

ICONS = {
    "left": "turn_left",
    "forward": "straight",
    "right": "turn_right",
    "backward": "south",
    "stop": "stop",
}


def reaction_name(reaction: str) -> str:
    return in_words(*speeds_of(REACTIONS[reaction]))


def reaction_buttons(page: AnyPage, choose: Callable[[str], object]) -> None:
    """The three usual ones have a word on them."""
    words = {"left": _("left"), "forward": _("forward"), "right": _("right")}
    for reaction, sign in ICONS.items():
        name, action = reaction_name(reaction).capitalize(), partial(choose, reaction)
        element = icon_button(page, sign, name, action, lambda: not page.desk.watch)
        if reaction in words:
            element.text = words[reaction].capitalize()
            element.classes(remove="icon-only").props("outline", remove="flat")
