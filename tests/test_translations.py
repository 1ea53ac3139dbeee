import io
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import kheplab as kl
from kheplab.i18n import CATALOGUES


def placeholders(text):
    return {name for _text, name, _spec, _conversion in Formatter().parse(text) if name}


@pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.stem)
def test_every_message_is_translated_with_its_placeholders(path):
    translated = {
        entry.id: entry.string for entry in read_po(io.BytesIO(path.read_bytes())) if entry.id
    }
    in_source = {message for _file, _line, message, *_rest in extract_from_dir(CATALOGUES.parent)}
    assert set(translated) == in_source, "run `make translations`"
    for message, translation in translated.items():
        assert translation, message
        assert placeholders(translation) == placeholders(message)


@pytest.mark.parametrize(
    ("setting", "words"),
    [("es_AR.UTF-8", "no existe"), ("Spanish_Spain", "no existe"), ("fr_FR", "no such")],
)
def test_the_language_follows_the_setting(monkeypatch, setting, words):
    monkeypatch.setenv("KHEPLAB_LANG", setting)
    with pytest.raises(kl.FileError, match=words):
        kl.load_situations("gone.csv")
