"""The built-in tasks. A name ends in a version, so that a published fitness keeps its meaning."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from kheplab.checks import suggestion
from kheplab.errors import InputError
from kheplab.evolution.task import Task
from kheplab.formats.files import PathLike
from kheplab.i18n import _
from kheplab.lab.catalogue import load_worlds
from kheplab.robot.world import World


class Entry(NamedTuple):
    description: str
    worlds: tuple[str, ...]
    test_worlds: tuple[str, ...]
    settings: dict[str, Any]


def tasks() -> dict[str, Entry]:
    return {
        "explore-v1": Entry(
            _("visit as much of the world as possible; a contact ends the run"),
            ("room", "arena", "maze", "clutter"),
            ("apartment", "forest", "round", "random:1000"),
            {
                "aim": "explore",
                "contact": "stop",
                "steps": 3_000,
                "runs": 2,
                "design": {"memory": "recurrent"},
            },
        ),
        "avoid-v1": Entry(
            _("Floreano and Mondada's: go fast and straight, and keep clear of the walls"),
            ("loop",),
            ("round", "room"),
            {
                "aim": "avoid",
                "steps": 1_000,
                "runs": 8,
                # A freer network finds that rocking to and fro is fast, straight and clear too.
                "design": {"hidden": 0, "symmetric": True, "limit": 2.5},
            },
        ),
        "light-v1": Entry(
            _("find a lit lamp, and stay near it"),
            ("lamps",),
            ("lit:1000", "lit:1001"),
            {"aim": "light", "steps": 1_000, "runs": 8, "design": {"light": True}},
        ),
        "maze-v1": Entry(
            _("reach the unlit lamp, where heading straight for it leads to a dead end"),
            ("deceptive",),
            (),
            {"aim": "goal", "steps": 1_000, "runs": 8},
        ),
    }


def task_name(name: str) -> str:
    """With its version. Without one, a name means its latest."""
    versions = [
        known for known in tasks() if str(name).lower() in (known, known.rpartition("-")[0])
    ]
    if not versions:
        raise InputError(
            _("There is no task {name}.", name=name) + " " + suggestion(str(name), tasks())
        )
    return versions[-1]


def load_task(
    name: str,
    worlds: World | PathLike | Iterable[World | PathLike] | None = None,
    test_worlds: World | PathLike | Iterable[World | PathLike] | None = None,
    **changes: Any,
) -> Task:
    """A built-in task. In other worlds it is still tested in its own test worlds, bar those."""
    name = task_name(name)
    _description, own, own_tests, settings = tasks()[name]
    chosen = load_worlds(own if worlds is None else worlds)
    tests = load_worlds(own_tests if test_worlds is None else test_worlds)
    seen = {world.grid.tobytes() for world in chosen}
    unseen = [world for world in tests if world.grid.tobytes() not in seen]
    if test_worlds is not None and (both := [world for world in tests if world not in unseen]):
        raise InputError(
            _("{name} cannot be both a world to evolve in and one to test in.", name=both[0].name)
        )
    return Task(chosen, name=name, test_worlds=unseen, **settings | changes)
