import pytest

import kheplab as kl

CLEAN = """label,s0,s1,s2,s3,s4,s5,s6,s7,left,right
señal,0,100,850,850,100,0,0,30,0.9,0.1
atrás,0,0,0,0,0,0,1000,1023,0.75,1
"""
REVERSED = "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines())
SPANISH = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        SPANISH.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\nPráctica 1; grupo B\n;;;\n" + SPANISH + ";;;\n\n").encode(),
        CLEAN.replace("label,s0", "LABEL,S0").replace(",", " , ").encode(),
        CLEAN.replace("0.9", '"0,9"').replace("\n", ",\n").encode(),
        CLEAN.replace("\n", ",notes\n# checked\n").encode(),
        REVERSED.encode(),
        ("# columns: " + CLEAN.split("\n")[0] + "\n" + CLEAN).encode(),
        ("# " + CLEAN.replace("\natrás", '\n# hard ones,"wedged\natrás')).encode(),
    ],
    ids=range(11),
)
def test_tables_as_people_save_them(folder, data):
    (folder / "it.csv").write_bytes(data)
    situations = kl.load_situations("it.csv")
    assert situations.labels == ("señal", "atrás")
    assert situations.proximity.tolist() == [
        [0, 100, 850, 850, 100, 0, 0, 30],
        [0, 0, 0, 0, 0, 0, 1000, 1023],
    ]
    assert situations.targets.tolist() == [[0.9, 0.1], [0.75, 1]]


def test_a_pattern_that_is_commented_out_is_left_out(folder):
    (folder / "it.csv").write_text(CLEAN.replace("señal", "# señal"), "utf-8")
    with pytest.warns(kl.Notice, match="line 2.*left out"):
        assert kl.load_situations("it.csv").labels == ("atrás",)


def test_labels_and_light_round_trip_and_formulas_stay_text(folder):
    labels = ("=1+1", "'=quoted", "-x", 'a, "b"\nc', "#1", "ñ", "")
    saved = kl.Situations([range(8)] * 7, [(0.1, 1 / 3)] * 7, light=[[500] * 8] * 7, labels=labels)
    kl.save(saved, "it.csv")
    loaded = kl.load_situations("it.csv")
    assert loaded.labels == labels
    assert (loaded.readings == saved.readings).all()
    assert (loaded.targets == saved.targets).all()
    assert "\n'=1+1," in (folder / "it.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.split("\n", 1)[1], "no header"),
        (CLEAN.split("\n")[0], "no patterns"),
        (CLEAN.replace("s3", "s8"), "line 1.*missing: s3"),
        (CLEAN.replace("label", "l0"), "missing: l1"),
        (CLEAN.replace("label", "s0"), "s0 is there twice"),
        (CLEAN.replace("1023", "1024"), "line 3: s7 must be a raw reading"),
        (CLEAN.replace("850", "0.83"), "line 2: s2 must be a raw reading"),
        (CLEAN.replace("0.9", "10"), r"line 2: left.*speed / 25"),
        (CLEAN.replace("0.9", "nan"), "line 2: left must be a number"),
        (CLEAN.replace("0.9", ""), "line 2: left must be a number"),
        (CLEAN.replace(".", ","), "line 2.*semicolons"),
        (CLEAN[:-12], "line 3.*9 values"),
        (SPANISH.replace("1000", "1.000"), "line 3.*thousands"),
        (
            CLEAN.replace("right", "right,notes").replace("0.1", '0.1,"a guess'),
            "line 2.*not closed",
        ),
    ],
    ids=range(14),
)
def test_a_bad_table_names_its_cause(folder, text, cause):
    (folder / "bad.csv").write_text(text, "utf-8")
    with pytest.raises(kl.FileError, match=rf"bad\.csv.*{cause}"):
        kl.load_situations("bad.csv")
