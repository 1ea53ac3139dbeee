"""Files as Windows, spreadsheets and people save them give what a clean file gives."""

import re
from pathlib import Path

import numpy as np
import pytest
from format_samples import SAMPLES
from hypothesis import given
from hypothesis import strategies as st

import kheplab as kl
from kheplab.formats.tlearn.pattern_files import read_data, read_reset, read_teach

SAVED = [
    ("utf-8", "\r\n"),
    ("utf-8", "\r"),
    ("utf-8-sig", "\r\n"),
    ("utf-16", "\r\n"),
    ("utf-16", "\r"),
    ("cp1252", "\r\n"),
]
TYPED = {
    "tabs": lambda text: text.replace(" ", "\t"),
    "decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
    "stray spaces": lambda text: text.replace(" ", "  ").replace("\n", " \n "),
    "blank rows": lambda text: text.replace("\n", "\n\t\n\n"),
    "a title": lambda text: "Práctica de atrás\n" + text,
    "comments": lambda text: "# señal\n" + text.replace("\n", " # ñ\n"),
}
TLEARN = [name for name in SAMPLES if name.startswith("net.")]


def read(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return SAMPLES[name].content(name)


def written(text):
    Path("it").write_text(text, "utf-8")
    return "it"


@pytest.mark.parametrize("name", SAMPLES)
def test_any_encoding_and_line_end(folder, name):
    text = SAMPLES[name].text
    clean = read(name, text)
    for encoding, end in SAVED:
        np.testing.assert_equal(read(name, text.replace("\n", end), encoding), clean)


@pytest.mark.parametrize("name", TLEARN)
def test_tlearn_files_as_people_type_them(folder, name):
    text = SAMPLES[name].text
    for habit, change in TYPED.items():
        np.testing.assert_equal(read(name, change(text)), read(name, text), habit)


@pytest.mark.parametrize("name", ["patterns.csv", "table.csv"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff\ufeff" + text + "\x1a\n",
        lambda text: text.replace("\n", "\n" + text.split("\n")[0] + "\n"),
        lambda text: text.replace(",", "\t\t", 14).replace(",", "\t"),
        lambda text: text.replace(",", ",\t"),
        lambda text: "Datos, left, fruta\n" + text.replace(",", ";").replace(".", ","),
    ],
    ids=["marks", "joined files", "lined up with tabs", "comma and tab", "title with commas"],
)
def test_tables_as_people_save_them(folder, name, change):
    text = SAMPLES[name].text
    np.testing.assert_equal(read(name, change(text)), read(name, text))


@pytest.mark.parametrize("label", ["ñ", "atrás", "SÍ", "€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_shortest_files_keep_their_letters(folder, label, encoding):
    Path("it").write_text(f"{label} 1", encoding)
    assert kl.load_codes("it").labels == (label,)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("x;y\n1,250;0\n950;1", [1.25, 950]),
        ("x,y\n1.250,0\n950,1", [1.25, 950]),
        ("x;y\n1.250;0.5\n950;1", [1.25, 950]),
        ("x;y\n1.250;0\n0.950;1", [1.25, 0.95]),
        ("x\ty\n1,250\t0,5\n950\t1", [1.25, 950]),
    ],
)
def test_a_table_may_show_that_its_mark_is_decimal(folder, text, wanted):
    table = kl.load_table(written(text), "y", scale=False)
    assert table.patterns.inputs[:, 0].tolist() == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("load", "text", "cause"),
    [
        (lambda path: kl.load_table(path, "y"), "x;y\n1.250;0\n950;1", "line 2.*thousands"),
        (lambda path: kl.load_table(path, "y"), "x\ty\n950\t0,5\n1.250\t1", "line 3.*thousands"),
        (lambda path: kl.load_table(path, "y"), "x;y\n1,250;0.5\n950;1", "line 2.*thousands"),
        (lambda path: kl.load_table(path, "y"), "x\tz\ty\n1\t\t0\n1\t2\t0", "line 2: z has no"),
        (kl.load_codes, "hacia atrás\t1\t0\nb\t0\t1", "line 1.*several words"),
        (kl.load_codes, "hacia atrás,1,0\nb,0,1", "line 1.*several words"),
        (kl.load_error_log, "100 0.5\n200 0.4\n300", "line 3.*a sweep and an error"),
        (lambda path: read_teach(path, 1, 3), "distributed 3\n0,0\n1,1\n2,0", "line 2.*stamp"),
        (lambda path: read_data(path, 2), "distributed 2\n" + "0 1 1\n" * 3, "line 2.*3 values"),
        (kl.read_cf, SAMPLES["net.cf"].text.replace("4-5", "4\u20135"), "found '4\u20135'"),
    ],
)
def test_a_doubtful_file_names_its_cause(folder, load, text, cause):
    with pytest.raises(kl.FileError, match=cause):
        load(written(text))


def test_a_title_that_may_be_the_header_gets_a_notice(folder):
    with pytest.warns(kl.Notice, match="line 2.*If it is the header"):
        kl.load_table(written("Datos, fruta\ncolor,fruta\nrojo,pera"), "fruta")


def test_counts_alone_are_no_network(folder):
    with pytest.raises(kl.FileError, match="no line for a neuron"):
        read("it.network", "1,2,3\n")


def test_numbers_from_a_spanish_spreadsheet(folder):
    data = read_data(written("Distributed inputs\ndistributed 2\n0,5, 1\n0, 0,25"), 2)
    assert data.codes.tolist() == [[0.5, 1], [0, 0.25]]
    assert read_reset(written("2,00\n0,00\n3,00"), 4) == [0, 3]
    assert read_reset(written("1,0"), 4) == [0]
    assert kl.load_codes(written('"a";0,5\n"b";1')).labels == ("a", "b")


def saved_labels(path, labels):
    count = len(labels)
    kl.save(kl.Situations([range(8)] * count, [(0.1, 0.9)] * count, labels=labels), path)
    return path.read_text("utf-8-sig")


@given(st.lists(st.text("'\"=+-@#,;| \t\n017.eñ", max_size=6), min_size=1, max_size=20))
def test_any_labels_read_back_unchanged(tmp_path_factory, labels):
    saved_labels(path := tmp_path_factory.mktemp("labels") / "it.csv", labels)
    assert [*kl.load_situations(path).labels] == labels


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        *((label, "'" + label) for label in ["=A1", " =A1", "007", "1-2", "3/4", "1e5", "TRUE"]),
        ("a;=A1", '"a;=A1"'),
        ("7", "7"),
        ("2 walls", "2 walls"),
    ],
)
def test_labels_stay_text_in_a_spreadsheet(folder, label, cell):
    assert f"\n{cell},0," in saved_labels(folder / "it.csv", [label])
