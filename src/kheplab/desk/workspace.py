"""The one folder in which the workbench reads and writes."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kheplab.checks import shown
from kheplab.errors import InputError
from kheplab.formats.files import (
    PathLike,
    as_path,
    check_writable,
    fresh_paths,
    read_bytes,
    write_bytes,
)
from kheplab.i18n import _

MOST_UPLOADED_BYTES, MOST_UPLOADED_FILES = 20_000_000, 50
PLAIN_NAME = re.compile(r'(?![. ])[^\x00-\x1f/\\:*?"<>|]{1,100}(?<![. ])')  # on any system
FORMAT_WITHIN = 200  # bytes of the start of a JSON file


class Workspace:
    """Users' own files lie at the top. Each lab has a folder, with one for each of its desks."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = as_path(folder).resolve()
        self.scratch_folder = self.folder / ".scratch"
        check_writable(self.scratch_folder / "any")
        self.scratch_folder.mkdir(parents=True, exist_ok=True)

    def path(self, *names: str) -> Path:
        """Of a file or a folder in the workspace. Neither a name nor a link may lead out of it."""
        path = self.folder.joinpath(*map(plain_name, names))
        if not self.holds(path):
            raise InputError(_("{name} leads out of the workspace folder.", name=shown(names[-1])))
        return path

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folder)

    def names(self, suffixes: Collection[str], json_format: str = "") -> list[str]:
        """The users' files with these suffixes, and their JSON files of that format."""

        def wanted(path: Path) -> bool:
            if not (PLAIN_NAME.fullmatch(path.name) and self.holds(path) and path.is_file()):
                return False
            if json_format and path.suffix.lower() == ".json":
                with suppress(OSError), path.open("rb") as file:
                    return f'"{json_format}"'.encode() in file.read(FORMAT_WITHIN)
            return path.suffix.lower() in suffixes

        return sorted((path.name for path in self.folder.glob("*") if wanted(path)), key=str.lower)

    def add(self, name: str, content: bytes) -> str:
        """Keep a file, under another name if a different one has this. Returns the name."""
        wanted = self.path(name)
        for other in self.names([wanted.suffix.lower()]):
            if other.startswith(wanted.stem) and read_bytes(self.path(other)) == content:
                return other
        [path] = fresh_paths(self.folder, [name])
        write_bytes(path, content)
        return path.name

    @contextmanager
    def staged(self, files: Mapping[str, bytes]) -> Iterator[Path]:
        """A folder that holds these files while they are read."""
        self.scratch_folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.scratch_folder) as folder:
            for name, content in files.items():
                write_bytes(Path(folder, plain_name(name)), content)
            yield Path(folder)

    def bytes_of(self, name: str, write: Callable[[Path], object]) -> bytes:
        """What `write` puts in a file of this name."""
        with self.staged({}) as folder:
            write(path := folder / plain_name(name))
            return path.read_bytes()

    def without_folders(self, message: str) -> str:
        """A message with the workspace's files called by their names alone."""
        return re.sub(
            re.escape(str(self.folder)) + r"[/\\]((\.scratch|\w+-lab)[/\\][^/\\]+[/\\])?",
            "",
            message,
        )


def plain_name(name: str) -> str:
    if not PLAIN_NAME.fullmatch(name):
        message = _(
            "{name} cannot be the name of a file in the workspace. Use a short, plain name, with "
            "no folder in it.",
            name=shown(name),
        )
        raise InputError(message)
    return name


def name_from(text: str) -> str:
    """Any text as the stem of a plain name."""
    return re.sub(r"[^\w -]+", "-", text)[:60].strip("- ") or "untitled"
