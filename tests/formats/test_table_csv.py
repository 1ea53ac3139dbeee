from pathlib import Path

import numpy as np
import pytest

import kheplab as kl

CLEAN = """name,size,ripe,colour,fruit,price
a,10.5,1,red,apple,2
b,20.5,0,green,pear,4
c,30.5,1,red,apple,*
"""


def load(text, *targets, **options):
    Path("it.csv").write_text(text, "utf-8")
    return kl.load_table("it.csv", targets or ["fruit", "price"], **options)


def test_text_becomes_classes_and_large_numbers_are_scaled(folder):
    table = load(CLEAN)
    spread = np.sqrt(1.5)
    expected = [[-spread, 1, 0, 1], [0, 0, 1, 0], [spread, 1, 0, 1]]
    np.testing.assert_allclose(table.patterns.inputs, expected, atol=1e-6)
    np.testing.assert_allclose(
        table.patterns.targets, [[1, 0, 0.1], [0, 1, 0.9], [1, 0, np.nan]], atol=1e-6
    )
    assert table.patterns.labels == ("a", "b", "c")
    assert table.fields.outputs[1].decode(table.patterns.targets) == pytest.approx([2, 4, None])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", " , ")
        .upper()
        .replace("A ,", "a ,")
        .replace("B ,", "b ,")
        .replace("C ,", "c ,"),
        "Fruit and price,,,,,\n,,,,,\n" + CLEAN.replace("\n", ",\n\n"),
        "fruit, price\n# from the market\n" + CLEAN,
        "".join(
            f"{index},{line}\n" for index, line in zip(["", 0, 1, 2], CLEAN.split(), strict=True)
        ),
        CLEAN.replace("10.5", '"10,5"'),
    ],
    ids=range(8),
)
def test_a_table_as_people_save_it(folder, text):
    found, clean = load(text).patterns, load(CLEAN).patterns
    np.testing.assert_array_equal(found.inputs, clean.inputs)
    np.testing.assert_array_equal(found.targets, clean.targets)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("fruit", "fruits"), "line 1: there is no column 'fruit'.*mean fruits"),
        (CLEAN.replace("ripe", "size"), "size is there twice"),
        (CLEAN.replace("20.5", "2o.5"), "line 3: size must be a number"),
        (CLEAN.replace("20.5", "1e99"), "line 3: size must be a number"),
        (CLEAN.replace("20.5", "NA"), "line 3: size has no value"),
        (CLEAN.replace("20.5", "*"), "line 3: size must be a number"),
        (CLEAN.replace("green", ""), "line 3: colour has no value"),
        (CLEAN.replace("20.5", '"2,500"'), "line 3: .*thousands"),
        (CLEAN.replace("20.5", "20,5"), "line 3: this row has 7 values"),
        (
            CLEAN.replace(",", ";").replace("10.5", "1.250").replace("0.5", "0,5"),
            "line 2: .*thousands",
        ),
        (CLEAN.replace(".5", "%"), "line 2: size must be a number"),
        (CLEAN.replace("pear", "?"), "line 3: fruit has no value"),
        (CLEAN.replace("pear", '"pear'), "line 3: a quotation mark"),
        (CLEAN + "".join(f"d,1,1,shade{n},pear,1\n" for n in range(30)), "colour has 32 different"),
    ],
    ids=range(14),
)
def test_a_bad_table_names_its_cause(folder, text, cause):
    with pytest.raises(kl.FileError, match=cause):
        load(text)


def test_spellings_of_one_class_are_joined_with_a_notice(folder):
    with pytest.warns(kl.Notice, match=r"'LIMÓN\.' is taken as 'limón'"):
        table = load("x,fruit\n0,limón\n0,LIMÓN.\n0,limo\u0301n\n1,pera\n", "fruit")
    assert table.patterns.targets.argmax(axis=1).tolist() == [0, 0, 0, 1]
    assert load("x,letter\n0,a\n1,A\n", "letter").patterns.widths == (1, 2)


def test_numbers_can_be_classes_and_columns_can_be_left_out(folder):
    table = load("x,junk,digit\n0,5,10\n1,6,9\n", "digit", classes="DIGIT", ignore="junk")
    assert table.fields.outputs[0].codes.labels == ("9", "10")
    assert table.patterns.inputs.tolist() == [[0], [1]]


def test_a_saved_model_reads_new_rows_as_it_read_the_first(folder):
    table = load(CLEAN)
    result = kl.train(table.network(3, seed=1), table.patterns, sweeps=3000)
    kl.save(kl.Model(result, table.fields), "it.json")
    model = kl.load_model("it.json")
    answers = model.predict({"size": [20.5], "ripe": [0], "colour": ["Green"]})
    assert answers == {"fruit": ["pear"], "price": [pytest.approx(4, abs=0.1)]}

    novel = load("COLOUR;ripe;size\ngreen;0;20,5\n", like=model).patterns
    assert (novel.inputs.tolist(), novel.has_targets) == (
        [table.patterns.inputs[1].tolist()],
        False,
    )
    with pytest.raises(kl.FileError, match=r"line 2: colour: There is no code for 'blue'"):
        load("colour,ripe,size\nblue,0,1\n", like=model)
    with pytest.warns(kl.Notice, match="load_model"):
        assert kl.load_network("it.json") == result.network
