"""The shipped tlearn projects, and finding a project by its name."""

from pathlib import Path
from typing import Any, NamedTuple

from kheplab.checks import one_of
from kheplab.formats.files import PathLike, as_path, file_error, write_text
from kheplab.formats.tlearn.project import Project, member, root_of
from kheplab.i18n import _

FOLDER = Path(__file__).parents[1] / "examples"
EXPERIMENTS = FOLDER.with_name("experiments")


class Example(NamedTuple):
    about: str
    sweeps: int
    settings: dict[str, Any]  # those of `train`, which `kheplab train` takes as its defaults


def examples() -> dict[str, Example]:
    return {
        "xor": Example(_("exclusive or, with two hidden nodes"), 20_000, {"rate": 0.3}),
        "encoder": Example(_("eight units through three hidden nodes"), 40_000, {"rate": 0.3}),
        "shift": Example(_("finds 111 anywhere, with weights in groups"), 40_000, {"rate": 0.3}),
        "letters": Example(
            _("an Elman network that predicts ba, dii and guuu"), 60_000, {"momentum": 0.3}
        ),
        # Squared error, at its best rate, leaves 1 seed in 40 with a pattern wrong.
        "digits": Example(
            _("3x5 pictures of digits"), 20_000, {"rate": 0.02, "loss": "cross-entropy"}
        ),
    }


def load_project(name: PathLike, *, resets: bool | None = None) -> Project:
    """A tlearn project by its root or one of its files, or else a shipped example by its name.

    The .reset file is used if there is one, unless `resets` says otherwise.
    """
    return Project.read(find_root(name, ".cf"), resets=resets)


def find_root(name: PathLike, suffix: str) -> Path:
    """The root that has a file with this suffix. The user's own files win over the examples."""
    root = root_of(name)
    if member(root, suffix).exists():
        return root
    shipped = FOLDER / str(name).lower()
    if str(name) == root.name and member(shipped, suffix).exists():
        return shipped
    message = _(
        "there is no such file, and the built-in names are: {names}.", names=", ".join(examples())
    )
    raise file_error(member(root, suffix), message)


def copy_example(name: str, folder: PathLike) -> list[Path]:
    """Copy an example's files, unless that would overwrite one that differs."""
    sources = sorted(FOLDER.glob(one_of("example", name.lower(), examples()) + "[.-]*"))
    copies = {as_path(folder) / source.name: source.read_text("utf-8") for source in sources}
    for path, text in copies.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == text.encode()):
            raise file_error(path, _("this file exists already; choose another folder."))
    for path, text in copies.items():
        write_text(path, text)
    return [*copies]
