"""Reading and writing a project's files, as tlearn writes them and as people do."""

import ctypes
import os
import platform
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import (
    SHARED,
    SMOOTH,
    XOR_FILES,
    random_sequence,
    restricted_network,
    rewired,
    write_project,
)

import kheplab as kl
from kheplab.network.tlearn_random import TlearnRandom

CF, DATA, TEACH = XOR_FILES.values()


def load(**files):
    return kl.load_project(write_project(**files))


def contents(project):
    patterns = project.patterns
    return project.configuration, patterns.inputs.tolist(), patterns.targets.tolist()


@pytest.mark.parametrize(
    "files",
    [
        {"cf": CF.replace("1-3 from 0", "1, 2 ,3 from 0").replace("i1-i2", "i1 - i2")},
        {"cf": CF.replace(" = ", "=")},
        {"cf": CF.upper(), "data": DATA.upper(), "teach": TEACH.title()},
        {"cf": " ".join(CF.split()), "data": " ".join(DATA.split())},
        {
            "cf": "My XOR network\n" + CF.replace("\n", "  # a note\n\n"),
            "data": "XOR, 2 inputs\n" + DATA,
        },
        {"cf": CF.replace("weight_limit = 1", "weight_limit = 1,0\nlayer = i1-i2\nslab = 3")},
        {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in XOR_FILES.items()},
        {name: text.replace("\n", "\r").replace(" ", "\t") for name, text in XOR_FILES.items()},
        {name: text.rstrip() + "\x1a" for name, text in XOR_FILES.items()},
        {"data": DATA.replace(" ", "")},
        {"data": DATA.replace("0 1", "01")},
        {"data": DATA.replace(" ", ",")},
        {"data": DATA.replace(" ", ", ")},
        {"data": DATA.replace(" ", ";").replace("1", "1,0").replace("\n", ";\n")},
        {"data": "distributed 4 -.0 +0 0. 1e0 1 .0 1. 10e-1"},
        {"data": "localist\n4\n0\n2\n1\n2, 1\n"},
        {"teach": "distributed\n4\n0 0\n1 1\n2 1\n3 0\n"},
        {"teach": "distributed 3 0 0 1 1 3 0"},
        {"teach": "localist 4 0 1 1 0"},
    ],
    ids=lambda files: "+".join(files),
)
def test_files_as_people_write_them(folder, files):
    assert contents(load(**files)) == contents(kl.load_project(write_project()))


def test_paths_may_have_spaces_accents_capitals_and_a_suffix(folder):
    Path("práctica 1").mkdir()
    for suffix, text in XOR_FILES.items():
        Path("práctica 1", f"RED Ñ.{suffix.upper()}").write_text(text, "utf-16")
    for name in "práctica 1/red ñ", "práctica 1/RED Ñ.CF":
        assert contents(kl.load_project(name)) == contents(kl.load_project("xor"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"cf": CF.replace("inputs", "imputs")}, r"cf, line 3: .*Did you mean inputs"),
        ({"cf": CF.replace("nodes = 3", "nodes = 0")}, "line 2: nodes must be a whole number"),
        ({"cf": CF.replace("nodes = 3", "nodes = 999999999")}, "line 2: .* to 100,000"),
        ({"cf": CF.replace("is 3", "is 2-3")}, "line 5: this lists 2 output nodes"),
        ({"cf": CF.replace("is 3", "is i1")}, "line 5: only nodes"),
        ({"cf": CF.replace("1-3 from", "0-3 from")}, "line 8: only nodes"),
        ({"cf": CF.replace("1-3 from", "1-4 from")}, "line 8: there is no node 4"),
        ({"cf": CF.replace("1-3 from", "3-1 from")}, "line 8: the range 3-1 is backwards"),
        ({"cf": CF.replace("i1-i2", "i1-2")}, "line 9: .* i1-i2"),
        ({"cf": CF.replace("i1-i2", "i1-i2 = 2 & 1")}, "line 9: .*lower limit first"),
        ({"cf": CF.replace("i1-i2", "i1-i2 = 2 fixed")}, "line 9: .*1 & 1 fixed"),
        ({"cf": CF.replace("i1-i2", "i1-i2 = fixd")}, "line 9: .*Did you mean fixed"),
        ({"cf": CF.replace("3 from 1", "3 form 1")}, "line 10: .*Did you mean from"),
        ({"cf": CF[: CF.index("SPECIAL")]}, "line 10: the file ends .*SPECIAL:"),
        ({"data": DATA.replace("distributed", "distribuited")}, "data, line 1: .*mean distributed"),
        ({"data": DATA.replace("4", "4.5")}, "data, line 2: the number of rows"),
        ({"data": DATA.replace("0 1", "0")}, "data, line 4: this row has 1 values, and 2"),
        ({"data": DATA.replace(" ", " 0 ")}, "data, line 3: this row has 3 values, and 2"),
        ({"data": DATA.replace("1 0", "1 nan")}, "data, line 5: each value must be a number"),
        ({"data": DATA.replace("1 0", "1 1e99")}, "data, line 5: each value must be at most"),
        ({"data": DATA.replace("1 0", "1 *")}, "data, line 5: each value must be a number"),
        ({"data": "distributed\n4\n00\n01\n100\n11\n"}, "data, line 5: .*bits with no spaces"),
        ({"data": "localist 4\n1\n2\n3\n0"}, "data, line 4: there is no input 3"),
        ({"teach": "distributed\n4\n0 0\n2 1\n1 1\n3 0\n"}, "teach, line 5: .*stamps ascend"),
        ({"reset": "3\n0\n2"}, "reset, line 3: .*the count, 3, but 2"),
        ({"reset": "0\n2"}, "reset, line 1: the first number is the count"),
        ({"reset": "1\n-1"}, "reset, line 2: a position must be"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_fault_is_named_with_its_file_and_line(folder, files, cause):
    with pytest.raises(kl.FileError, match=cause):
        load(**files)


def test_a_network_with_no_bias_is_kept_as_written_and_says_so(folder):
    with pytest.warns(kl.Notice, match="1-3 from 0"):
        assert load(cf=CF.replace("1-3 from 0\n", "")).topology.links == 6


def test_later_statements_add_to_a_link_and_groups_reach_only_earlier_members(folder):
    links = """groups = 2
        1-3 from 0   1 from i1-i2 = group 1   1 from i2 = group 2   group 1 = -1 & 1
        2 from i1 = group 1   2 from i1 = fixed   3 from 1 = 0 & 5   3 from 1 = 1 & 2
        3 from 2 = recurrent
    """
    special = "SPECIAL: linear = 1-2 bipolar = 2 selected = 1 selected = 2-3 weight_limit = 0"
    project = load(cf=CF[: CF.index("groups")] + links + special)
    wiring = kl.Wiring(2, like_tlearn=True)
    nodes = wiring.add(1, "linear") + wiring.add(1, "bipolar") + wiring.add(1, output=True)
    wiring.link(wiring.bias, nodes)
    wiring.link(1, nodes[0], group=1, limits=(-1, 1))
    wiring.link(2, nodes[0], group=2)
    wiring.link(1, nodes[1], group=1, fixed=True)
    wiring.link(nodes[0], nodes[2], limits=(1, 2))
    wiring.link(nodes[1], nodes[2], delayed=True)
    assert project.configuration == (wiring.topology(), 0, tuple(nodes[1:]))


def test_rows_of_targets_stay_in_force(folder):
    targets = load(teach="distributed 2\n1 0.5\n3 *\n").patterns.targets
    np.testing.assert_array_equal(targets[:, 0], [np.nan, 0.5, 0.5, np.nan])
    with pytest.warns(kl.Notice, match="last row serves"):
        assert load(teach="distributed 2 1 0").patterns.targets[:, 0].tolist() == [1, 0, 0, 0]


def test_bits_may_follow_a_stamp(folder):
    cf = CF.replace("outputs = 1", "outputs = 2").replace("is 3", "are 2-3")
    project = load(cf=cf, teach="distributed 2\n0 01\n2 1*\n")
    np.testing.assert_array_equal(
        project.patterns.targets, [[0, 1], [0, 1], [1, np.nan], [1, np.nan]]
    )


@pytest.mark.parametrize("seed", range(12))
def test_any_project_survives_writing_and_reading(folder, seed):
    network = restricted_network(seed, like_tlearn=True, functions=[*SMOOTH, "binary"])
    topology = network.topology
    order = np.lexsort([topology.senders, topology.receivers])
    links = {
        name: getattr(topology, name)[order]
        for name in ("senders", "receivers", "fixed", "groups", "low", "high")
    }
    outputs, late = np.sort(topology.outputs), topology.outputs[: seed % 2]
    network = rewired(
        network.with_weights(network.weights[order]),
        **links,
        delayed=topology.unfolded[order],
        outputs=outputs,
        delayed_nodes=late,
    )
    patterns = random_sequence(network)
    for thing, suffixes in (network, "cf wts json"), (patterns, "data teach reset"):
        for suffix in suffixes.split():
            kl.save(thing, f"it.{suffix}")

    project = kl.load_project("it")
    assert project.topology == network.topology
    np.testing.assert_allclose(project.load_weights("it.wts").weights, network.weights, atol=6e-7)
    for name in "inputs", "targets", "resets":
        np.testing.assert_array_equal(getattr(project.patterns, name), getattr(patterns, name))
    assert kl.load_network("it.json") == network


def test_an_elman_network_is_written_in_the_usual_idiom(folder):
    kl.save(kl.load_project("letters").configuration, "it.cf")
    assert "15-24 from 1-10 = 1.0 & 1.0 fixed one-to-one\n" in Path("it.cf").read_text()


@pytest.mark.parametrize("mark", "._-")
def test_the_latest_weights_are_found_under_any_editions_name(folder, mark):
    project = load()
    for sweeps, age in (9000, 1), (0, 0), (500, 0.1):
        kl.save(project.network(sweeps + 1), path := f"net{mark}{sweeps}.wts")
        os.utime(path, (1e9 - age,) * 2)
    np.testing.assert_allclose(
        project.load_weights().weights, project.network(501).weights, atol=1e-6
    )


@pytest.mark.skipif(not SHARED.is_dir(), reason="tlearn's cases are not in ../shared/data")
def test_weights_published_from_the_windows_edition_load():
    project = kl.load_project(SHARED / "tlearn/and-course/and")
    network = project.load_weights(SHARED / "tlearn/and-course/published/and-10000.wts")
    assert kl.verify(network, project.patterns).accuracy == 1


def test_an_error_log_reads_back_with_or_without_its_sweeps(folder):
    project = load()
    result = kl.train(project.network(1), project.patterns, sweeps=250, log_every=100)
    kl.save(result, "net.err")
    errors, sweeps = kl.load_error_log("net.err")
    assert (errors.tolist(), sweeps) == (pytest.approx(result.rms_log[:2], rel=1e-5), None)
    Path("net.err").write_text("100 0.5\n200 0.25\n")
    assert [column.tolist() for column in kl.load_error_log("net.err")] == [[0.5, 0.25], [100, 200]]


@pytest.mark.parametrize(
    "text",
    [
        "a 1 0\n, 0 1\n",
        "Codes\n\na\t1\t0\n# a note\n,\t0\t1",
        "a;1;0;\n,;0,0;1;",
        "a,1,0\n,,0,1",
        "a 10\n, 01",
        "label x y\na 1 0\n, 0 1",
        "a, 1, 0\n,, 0, 1",
        "2\na 1,0 0\n, 0 1,0",
    ],
)
def test_codes_as_people_write_them(folder, text):
    Path("it.codes").write_text(text)
    codes = kl.load_codes("it.codes")
    assert (codes.labels, codes.vectors.tolist()) == (("a", ","), [[1, 0], [0, 1]])


@pytest.mark.parametrize("labels", [["a,b", "3,5", "sleeps;", "#"], ["a", "b", "θ"], ["x,", "y,"]])
def test_any_words_survive_as_labels(folder, labels):
    kl.save(kl.Codes.one_hot(labels), "it.codes")
    assert kl.load_codes("it.codes").labels == tuple(labels)


@pytest.mark.parametrize(
    ("text", "cause"), [("a O 1\nb 1 0", "a number"), ("a 1,0\nb 0,1", "one value or two")]
)
def test_doubtful_codes_are_refused(folder, text, cause):
    Path("it.codes").write_text(text)
    with pytest.raises(kl.FileError, match=f"line 1: .*{cause}"):
        kl.load_codes("it.codes")


def test_values_left_over_get_a_notice(folder):
    for files, words in (
        ({"reset": "1 0 2"}, "rest is ignored"),
        ({"teach": "distributed 2\n0\n1\n1\n0"}, "time stamp"),
    ):
        with pytest.warns(kl.Notice, match=words):
            kl.load_project(write_project(*files, **files))


def test_mappings_label_each_range_of_outputs(folder):
    Path("it.map").write_text(
        "MAPPINGS:\n1-2 from SOUND\n3 from stress\n"
        "SOUND:\nb 1 0\na 0 1\nSTRESS:\nweak 0\nstrong 1\n"
    )
    fields = kl.load_translation("it.map", 3)
    assert [field.decode(np.float32([[0.2, 0.6, 0.7]])) for field in fields] == [["a"], ["strong"]]
    with pytest.raises(kl.FileError, match="line 3: there is no output 3"):
        kl.load_translation("it.map", 2)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc to compare with")
@pytest.mark.parametrize("seed", [0, 1, 1997, 2**31 - 1, 2**31 + 5, -7])
def test_the_generator_is_glibcs(seed):
    libc, draws = ctypes.CDLL(None), TlearnRandom(seed, unix=True)
    libc.srandom(ctypes.c_uint(seed))
    assert [*draws.draw(7), *draws.draw(100)] == [libc.random() for _ in range(107)]


PIECES = st.sampled_from(
    [
        *"\n ,-=&*.#;0123i",
        "from",
        "group",
        "fixed",
        "one-to-one",
        "99999999999999999999",
        "1e9",
        "²",
        "localist",
    ]
)


@given(
    st.sampled_from([*XOR_FILES, "wts"]),
    st.lists(st.tuples(st.integers(0, 250), st.integers(0, 4), PIECES), max_size=4),
)
def test_a_damaged_file_gives_a_result_or_our_own_error(tmp_path_factory, suffix, edits):
    root = write_project(tmp_path_factory.mktemp("damaged") / "net")
    kl.save(kl.load_project(root).network(1), f"{root}.wts")
    text = Path(f"{root}.{suffix}").read_text()
    for place, length, piece in edits:
        text = text[: place % len(text)] + piece + text[place % len(text) + length :]
    Path(f"{root}.{suffix}").write_text(text, "utf-8")
    with warnings.catch_warnings(action="ignore", category=kl.Notice):
        try:
            project = kl.load_project(root)
            assert project.load_weights(f"{root}.wts").probe(project.patterns).shape[0] == len(
                project.patterns
            )
        except kl.FileError as error:
            assert "net." in str(error)
