"""The `tlearn` command: its flags, its files, and the original's faults that it does not have."""

import io
import signal
import subprocess
import sys
import time
from pathlib import Path

import network_twin
import numpy as np
import pytest
from samples import XOR_FILES, write_project

import kheplab as kl

CF, DATA, TEACH = XOR_FILES.values()
STAMPED = "distributed 4\n0 0\n1 1\n2 1\n3 0\n"


def network_cf(nodes, inputs, outputs, links, special=""):
    count = len(kl.units(kl.Network.layered(1, nodes), outputs))
    return f"""NODES: nodes = {nodes} inputs = {inputs} outputs = {count} output nodes are {outputs}
        CONNECTIONS: groups = 1 {links} SPECIAL: {special}"""


def table(printed):
    return np.loadtxt(io.StringIO(printed.out), ndmin=2)


def weights(sweeps):
    return np.loadtxt(f"net.{sweeps}.wts", skiprows=1).tolist()


def saved():
    return sorted(int(path.name.split(".")[1]) for path in Path().glob("net.*.wts"))


def test_each_edition_leaves_its_own_files(tlearn):
    write_project()
    tlearn("-B -s 10 -S 1 net")
    assert (saved(), Path("net.pid").exists(), Path("net.err").exists()) == ([0, 10], False, False)
    write_project("unix", teach=STAMPED)
    tlearn("-f unix -s 10 -E 4")
    tlearn("-f unix -s 10 -i")
    assert {path.name for path in Path().glob("unix.*")} - {
        "unix.cf",
        "unix.data",
        "unix.teach",
    } == {"unix.10.wts", "unix.err", "unix.cmd", "unix.pid"}
    assert Path("unix.cmd").read_text() == "tlearn -f unix -s 10 -E 4\n"
    assert len(Path("unix.err").read_text().split()) == 2


@pytest.mark.parametrize("flags", ["-B -3", "-B-3", "-O -3", "-B -O -3", "-RB -3", "-BR -O -3,0"])
def test_the_bias_offset_under_either_editions_flag(tlearn, flags):
    write_project()
    tlearn(f"-f net -s 0 -S 1 {flags}")
    assert weights(0)[12] == pytest.approx(-3, abs=0.1)


def test_with_no_teach_file_the_flags_decide_the_edition(tlearn):
    write_project()
    as_x = tlearn("-f net -s 4 -V -S 7").out
    write_project(teach=STAMPED)
    as_unix = tlearn("-f net -s 4 -V -S 7").out
    Path("net.teach").unlink()
    assert tlearn("-f net -s 4 -V -S 7").out == as_unix != as_x == tlearn("-f net -s4 -BV -S7").out
    assert "net.teach: there is no such file" in tlearn("-f net -s 4", status=1).err


def test_listings_while_learning_put_the_probe_first(tlearn):
    write_project()
    lines = tlearn("-f net -s 3 -S 1 -vp -n 2").out.splitlines()
    assert [line.count("\t") for line in lines] == [2, 2, 1] * 3
    assert saved() == [0, 3]


def test_testing_writes_no_weights_and_can_log_its_error(tlearn):
    write_project()
    printed = tlearn("-f net -s 4 -S 1 -V -E 4")
    assert "random weights" in printed.err
    rms = np.sqrt(np.mean((table(printed)[:, 0] - [0, 1, 1, 0]) ** 2))
    assert (saved(), float(Path("net.err").read_text())) == ([], pytest.approx(rms, abs=1e-3))


def test_a_hand_wired_network_needs_no_dummy_sweep(tlearn):
    write_project(
        cf=network_cf(
            1, 2, "1", "1 from 0 = -3 & -3 fixed 1 from i1-i2 = 2 & 2 fixed", "linear = 1"
        )
    )
    assert table(tlearn("-f net -s 4 -V"))[:, 0].tolist() == [-3, -1, -1, 1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-f net", "kheplab ui"),
        ("-f net -s 1 -Dt", "kheplab ui"),
        ("-f net -s 1 -I", "kheplab ui"),
        ("-s 1", "-f is required"),
        ("-f net -V", "-s is required"),
        ("-f net -s", "-s needs a value"),
        ("-f net -s ten", "-s must be a number"),
        ("-f net -s 1 -q", "no flag -q"),
        ("-f net -s 1 -H 3", "-H must be"),
        ("-f my net -s 1", "quotes"),
        ("-f nets -s 1", "nets.cf: there is no such file"),
        ("-f net -s 1 -X", "net.reset: there is no such file"),
        ("-f net -s 1 -L -Z 2", "choose one"),
        ("-f net -s 99 -r 1e30", "diverged"),
    ],
)
def test_a_mistake_is_one_message_and_status_1(tlearn, flags, cause):
    write_project()
    assert cause in " ".join(tlearn(flags, status=1).err.split())


def test_a_group_with_unlike_limits_is_averaged_only_once(tlearn):
    write_project(
        cf=network_cf(1, 2, "1", "1 from i1-i2 = group 1  1 from i1 = 1 & 1", "weight_limit = 0")
    )
    tlearn("-f net -s 1 -S 1")
    assert weights(0) == [0, 1, 0, 0]


def test_a_listing_needs_no_sound_targets(tlearn):
    write_project(data="distributed 1 0 0", teach=STAMPED)
    assert len(table(tlearn("-f net -s 1 -V"))) == 1
    assert "stamps" in tlearn("-f net -s 1 -V -E 1", status=1).err


def test_bptt_with_nothing_to_unfold_runs_and_says_so(tlearn):
    write_project()
    assert "= recurrent" in tlearn("-f net -s 5 -Z 2").err


def test_help_has_status_2(tlearn):
    assert "-H N" in tlearn("-h", status=2).out


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_kill_saves_the_weights(folder):
    write_project(teach=STAMPED)
    command = [sys.executable, "-c", "from kheplab.tlearn_command import main; main()"]
    with subprocess.Popen(
        [*command, *["-f", "net", "-s", "1e12", "-C", "1e7"]], stderr=subprocess.PIPE, text=True
    ) as run:
        while len(saved()) < 2 and run.poll() is None:
            time.sleep(0.01)
        assert int(Path("net.pid").read_text()) == run.pid
        run.send_signal(signal.SIGTERM)
        message = run.stderr.read()
    assert run.returncode == 130
    assert f"net.{saved()[-1]}.wts" in message


def test_training_outlasts_a_reader_that_holds_the_log(tlearn, monkeypatch):
    write_project()
    replace = Path.replace

    def replace_as_on_windows(draft, target):
        if target.suffix == ".err" and 40 not in saved():
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    tlearn("-f net -s 40 -E 4")
    assert len(kl.load_error_log("net.err")[0]) == 10


# The original's faults.


@pytest.mark.parametrize("suffix", ["data", "teach"])
def test_a_short_file_is_not_padded_with_its_last_value(tlearn, suffix):
    write_project(**{suffix: XOR_FILES[suffix].rsplit("\n", 2)[0]})
    assert f"net.{suffix}, line 5" in tlearn("-f net -s 4", status=1).err


def test_either_form_of_targets_teaches_the_same(tlearn):
    write_project()
    tlearn("-f net -s 100 -S 1")
    plain = weights(100)
    write_project(teach=STAMPED)
    tlearn("-f net -s 100 -l net.0.wts")
    assert weights(100) == pytest.approx(plain, abs=3e-6)


def test_numbers_are_read_whole(tlearn):
    write_project(data=DATA.replace("0 0", "-.0 1,5"))
    assert kl.load_project("net").patterns.inputs[0].tolist() == [0, 1.5]
    write_project(data=DATA.replace("0 0", "0 1x"))
    assert "'1x'" in tlearn("-f net -s 4", status=1).err


def test_localist_lists_are_kept_whole_and_can_be_blanked(tlearn):
    cf = network_cf(
        2,
        2,
        "1-2",
        "1-2 from 0 = 0 & 0 fixed 1-2 from i1-i2 = 1 & 1 one-to-one",
        "linear = 1-2 selected = 1-2",
    )
    write_project(cf=cf, data="localist 1 1-2", teach="localist 1 0 1,2")
    assert kl.load_project("net").patterns.targets.tolist() == [[1, 1]]
    assert table(tlearn("-f net -s 1 -P -n 2 -I")).tolist() == [[1, 1], [0, 0]]
    write_project(cf=cf, data="localist 1 1", teach="localist 1 3")
    assert "no output 3" in tlearn("-f net -s 1", status=1).err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("weight_limit", "weight_limt", "Did you mean weight_limit"),
        ("i1-i2", "i1-i2 = group 1", "no group 1"),
        ("from 0", "from i0", "no input i0"),
        ("selected = 1-2", "", "selected = 1"),
        ("3 from 1-2", "3 from 1-2 = fixed one-to-one", "as many senders as receivers"),
    ],
)
def test_nothing_in_a_cf_file_is_ignored(tlearn, old, new, cause):
    write_project(cf=CF.replace(old, new))
    assert cause in tlearn("-f net -s 4 -P", status=1).err


def test_one_to_one_pairs_the_listed_units_and_touches_no_others(folder):
    links = "1-2 from 0,i1  1-2 from i1,i3 = group 1 one-to-one  1 from 0 = -5 & 5"
    write_project(cf=network_cf(2, 3, "2", links), data="localist 4 0 0 0 0")
    project = kl.load_project("net")
    topology, in_group = project.topology, project.topology.groups == 1
    assert (topology.senders[in_group].tolist(), topology.receivers[in_group].tolist()) == (
        [1, 3],
        [4, 5],
    )
    assert topology.fixed.tolist() == in_group.tolist()
    network = project.network(1)
    trained = kl.train(network, project.patterns, sweeps=9).network
    assert trained.weights[in_group].tolist() == network.weights[in_group].tolist() != [0, 0]


def test_cross_entropy_skips_what_does_not_matter_and_refuses_other_outputs(tlearn):
    write_project(teach="distributed 4 1 * * *")
    tlearn("-f net -s 1 -S 1 -H 2")
    tlearn("-f net -s 4 -S 1 -H 2 -E 1")
    assert weights(4) == weights(1) != weights(0)
    assert np.loadtxt("net.err")[0] < 0
    assert not np.loadtxt("net.err")[1:].any()
    write_project(cf=CF + "bipolar = 3")
    assert "node 3 is bipolar" in tlearn("-f net -s 4 -H 1", status=1).err


def test_forcing_goes_by_sender_and_never_reveals_the_present_target(tlearn):
    links = """2-3 from 0 = 0 & 0 fixed   1 from 2 = 1 & 1 fixed
        4 from 3 = 1 & 1 fixed   5-6 from 2 = 1 & 1 fixed"""
    cf = network_cf(6, 2, "2-3", links, "linear = 1,4-6 selected = 1,4-6")
    write_project(cf=cf, teach="distributed 4  .1 .2  * .3  .4 *  .6 .7")
    assert table(tlearn("-f net -s 4 -P -t")).tolist() == [
        [0, 0.2, 0.1, 0.1],
        [0.1, 0.3, 0.5, 0.5],
        [0.5, 0.5, 0.4, 0.4],
        [0.4, 0.7, 0.6, 0.6],
    ]


def test_rtrl_learns_from_localist_inputs_as_backprop_does(tlearn):
    write_project(data="localist 4 0 2 1 1-2")
    tlearn("-f net -s 200 -S 1 -r 0.5")
    by_backprop = weights(200)
    tlearn("-f net -s 200 -S 1 -r 0.5 -L")
    assert weights(200) == pytest.approx(by_backprop, abs=1e-5)


def test_delayed_nodes_answer_without_rtrl_and_are_trained_only_with_it(tlearn):
    write_project(cf=CF + "delayed = 1-3")
    outputs = table(tlearn("-f net -s 4 -S 1 -V"))
    network = kl.load_project("net").network(1)
    expected = network_twin.predict(
        network.topology, network.weights, kl.load_project("net").patterns.inputs
    )
    np.testing.assert_allclose(outputs, expected, atol=5e-4)
    assert outputs[0] == 0 < outputs[1]
    assert "-L" in tlearn("-f net -s 4", status=1).err


def test_weights_are_checked_against_the_network(tlearn):
    write_project(data="localist 4 0 2 1 1-2")
    tlearn("-f net -s 0 -S 1")
    write_project(cf=CF.replace("inputs = 2", "inputs = 3"), data="localist 4 0 2 1 1-2")
    assert (
        "line 4: node 1 has 6 weights, and needs 7"
        in tlearn("-f net -s 4 -l net.0.wts", status=1).err
    )
    write_project(cf=CF.replace("nodes = 3", "nodes = 4"))
    assert "weights for 3 nodes" in tlearn("-f net -s 4 -l net.0.wts", status=1).err
    write_project(cf=CF.replace("1-2 from i1-i2", ""), data="localist 4 0 2 1 1-2")
    printed = tlearn("-f net -s 4 -V -l net.0.wts")
    assert "4 links that the network lacks" in printed.err
    assert np.ptp(table(printed)) == 0


COUNTER = network_cf(1, 2, "1", "1 from 0 = 1 & 1 fixed 1 from 1 = 1 & 1 fixed", "linear = 1")


@pytest.mark.parametrize("teach", [TEACH, STAMPED])
def test_a_lone_reset_at_0_resets_only_there(tlearn, teach):
    write_project(cf=COUNTER, teach=teach, reset="1 0")
    assert table(tlearn("-f net -s 6 -V -X"))[:, 0].tolist() == [1, 2, 3, 4, 1, 2]
    assert table(tlearn("-f net -s 6 -V"))[:, 0].tolist() == [1, 2, 3, 4, 5, 6]


def test_bptt_takes_one_copy_and_localist_inputs(tlearn):
    cf = CF.replace("SPECIAL", "1-2 from 1-2 = recurrent\nSPECIAL")
    results = []
    for data, flags in (DATA, ""), (DATA, "-Z 1"), (DATA, "-Z 3"), ("localist 4 0 2 1 1-2", "-Z 3"):
        write_project(cf=cf, data=data)
        tlearn(f"-f net -s 50 -S 1 {flags}")
        results.append(weights(50))
    assert results[0] == results[1] != results[2] == results[3]


def test_checkpoints_are_on_time_and_resuming_keeps_the_first_weights(tlearn):
    write_project()
    tlearn("-f net -s 25 -S 1 -C 10 -m 0.5")
    first, checkpoint = weights(0), weights(20)
    tlearn("-f net -s 20 -S 1 -m 0.5")
    assert weights(20) == checkpoint
    tlearn("-f net -s 16 -l net.25.wts -C 10")
    assert (saved(), weights(0)) == ([0, 10, 20, 25, 30, 40, 41], first)
    assert "after 41 sweeps" in Path("net.41.wts").read_text()
    tlearn("-f net -s 99 -l net.0.wts -E 7 -M 0.9")
    assert 7 in saved()


def test_long_tokens_and_long_paths_with_spaces(tlearn):
    root = Path(*["una carpeta más"] * 12, "mi red")
    root.parent.mkdir(parents=True)
    write_project(root, cf=CF.replace("1-3 from", "1-3," * 100 + "1 from"))
    tlearn(f"-f '{root}' -s 5")
    assert Path(f"{root}.5.wts").exists()
