"""`kheplab translate` as a whole job: from a text to a project's pattern files."""

from pathlib import Path

from kheplab.formats.by_name import save
from kheplab.formats.files import PathLike, blaming, check_not_read, file_error, read_text
from kheplab.formats.tlearn.code_files import load_codes
from kheplab.formats.tlearn.project import member, root_of
from kheplab.i18n import _
from kheplab.network.codes import Codes, symbols_by_line, translate
from kheplab.network.patterns import Patterns


def translate_files(
    text_path: Path,
    root: PathLike,
    codes_path: Path | None,
    letters: bool,
    targets_path: Path | None,
    target_codes_path: Path | None,
    reset_lines: bool,
    overwrite: bool,
) -> tuple[Patterns, list[Path]]:
    """Write .data, .teach, perhaps .reset, and the .codes that will label the outputs."""
    text, targets = read_text(text_path), read_text(targets_path) if targets_path else None
    codes = _codes(text, text_path, codes_path, letters)
    target_codes = codes
    if targets_path or target_codes_path:
        source = targets_path or text_path
        target_codes = _codes(targets or text, source, target_codes_path or codes_path, letters)
    with blaming(targets_path or text_path):
        patterns = translate(
            text, codes, targets, target_codes=target_codes, reset_lines=reset_lines
        )

    root = root_of(root)
    suffixes = [".data", ".teach"] + [".reset"] * (reset_lines or member(root, ".reset").exists())
    contents: dict[Path, Patterns | Codes] = {member(root, suffix): patterns for suffix in suffixes}
    labels = member(root, ".codes")
    if labels.resolve() != (target_codes_path or codes_path or text_path).resolve():
        contents[labels] = target_codes
    for path in contents:
        check_not_read(path, [text_path, targets_path, codes_path, target_codes_path])
        if path.exists() and not overwrite:
            raise file_error(path, _("this file exists; choose another root, or say --overwrite."))
    for path, content in contents.items():
        save(content, path)
    return patterns, [*contents]


def _codes(text: str, path: Path, codes_path: Path | None, letters: bool) -> Codes:
    """The table for a text. A symbol that it lacks is reported at its line."""
    if codes_path is None:
        with blaming(path):
            return Codes.one_hot("".join(text.lower().split()) if letters else text.lower().split())
    codes = load_codes(codes_path)
    for number, line in enumerate(text.split("\n"), 1):
        with blaming(path, number):
            codes.positions(
                symbol for symbols in symbols_by_line(line, codes) for symbol in symbols
            )
    return codes
