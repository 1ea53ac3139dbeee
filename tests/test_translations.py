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
    [
        *[(name, "no existe") for name in ("es_AR.UTF-8", "es-ES", "es:en", "Spanish_Spain.1252")],
        *[(name, "no such") for name in ("fr_FR", "Estonian_Estonia.1257", "C.UTF-8")],
    ],
)
def test_the_language_follows_the_setting(monkeypatch, setting, words):
    monkeypatch.setenv("KHEPLAB_LANG", setting)
    with pytest.raises(kl.FileError, match=words):
        kl.load_situations("gone.csv")
