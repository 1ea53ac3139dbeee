import asyncio
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import kheplab as kl
from kheplab.desk import grids, importing
from kheplab.desk.network import NetworkDesk
from kheplab.desk.network_script import network_script
from kheplab.desk.office import Office
from kheplab.desk.workspace import Workspace
from kheplab.formats.json_schema import NetworkDeskEntry

DATA = Path(__file__).parents[1] / "data"
TABLE = "My fruit\n# in grams\nname;weight;it's\n=a;-1,5;x\nb;9;y\nc;20;x\nd;3;y\n"
pytestmark = pytest.mark.filterwarnings("ignore::kheplab.errors.Notice")


@pytest.fixture
def new_desk(tmp_path):
    def make(source, targets=1):
        state = NetworkDeskEntry(slow_motion=False)
        furnish = partial(importing.furnish_with_example, source, state)
        if "\n" in source:
            (tmp_path / "t.csv").write_text(source)
            furnish = partial(importing.furnish, tmp_path / "t.csv", state, targets=targets)
        return asyncio.run(
            Office(Workspace(tmp_path / "work")).new_desk(NetworkDesk, "a", "tab", furnish)
        )

    return make


def edit(desk, change, *arguments):
    asyncio.run(desk.project.edit(lambda grid: change(grid, *arguments)))


def check_script_and_reopening(desk, capsys):
    assert desk.write(desk.snapshot())
    again = NetworkDesk(desk.workspace, desk.name)
    assert again.model.network == desk.model.network and network_script(again) == network_script(
        desk
    )
    exec(network_script(desk), names := {})
    assert names["result"].network == desk.model.network
    assert capsys.readouterr().out == f"{kl.verify(desk.model, desk.project.material.patterns)}\n"


@pytest.mark.parametrize("source", ["xor", "shift", "letters", "digits", TABLE])
def test_the_script_repeats_each_change_to_the_weights(new_desk, source, capsys):
    desk = new_desk(source)
    state, topology = desk.state, desk.model.network.topology
    state.sweeps = 333
    for change in (
        lambda: None,
        desk.train,
        lambda: state.settings.update(order="random", update_every=3, rate=0.05),
        partial(desk.train, resume=True),
        partial(desk.set_weight, 0, int(topology.outputs[0]), -0.25),
        partial(desk.lesion, link_share=0.2),
        partial(desk.take_step, 2),
        lambda: setattr(state, "validation", 25),
        partial(desk.train, resume=True),
        partial(desk.stages.travel, -2),
    ):
        if asyncio.iscoroutine(outcome := change()):
            asyncio.run(outcome)
        check_script_and_reopening(desk, capsys)
        assert "load_model" not in network_script(desk)
    edit(desk, grids.remove, 0)
    check_script_and_reopening(desk, capsys)
    assert "load_model" in network_script(desk)


@pytest.mark.parametrize(
    ("tab", "printed"),
    [
        ("pad", "digit=1,"),
        ("activity", "[1."),
        ("step", "] ["),
        ("test", "[["),
        ("analysis", "rms"),
    ],
)
def test_the_script_ends_with_the_open_tab(new_desk, folder, capsys, tab, printed):
    desk = new_desk("digits")
    asyncio.run(desk.train())
    desk.state.tab, desk.probes, desk.test_set = tab, True, "digits-distorted"
    exec(network_script(desk), names := {})
    assert printed in capsys.readouterr().out and len(names["tested"]) == 2
    assert (folder / "clusters.png").exists() == (tab == "analysis")


def test_a_stopped_training_keeps_what_it_learned(new_desk, capsys):
    desk = new_desk("xor")
    desk.state.sweeps, desk.state.slow_motion = 10**6, True

    async def stop_soon():
        training = asyncio.create_task(desk.train())
        while not (desk.watch and desk.watch.latest):
            await asyncio.sleep(0.001)
        desk.abort()
        await training

    asyncio.run(stop_soon())
    assert 0 < desk.model.training.sweeps < 10**6
    check_script_and_reopening(desk, capsys)


def test_half_typed_text_is_kept_and_the_weights_wait_for_it(new_desk):
    desk = new_desk("xor")
    asyncio.run(desk.train())
    trained, text = desk.model.network, desk.project.text("net.cf")
    layers = desk.project.layered_text("5 4")
    asyncio.run(desk.project.type_in("net.cf", text.replace("3 from 1-2", "3 frm 1-2")))
    desk.write(desk.snapshot())
    desk = NetworkDesk(desk.workspace, desk.name)
    assert desk.project.reading.problem.line == 10 and "frm" in desk.project.text("net.cf")
    asyncio.run(desk.project.type_in("net.cf", layers))
    assert (desk.model.network.topology.nodes, desk.model.training.sweeps) == (10, 0)
    asyncio.run(desk.project.type_in("net.cf", text))
    assert desk.model.network == trained


def test_a_cell_of_localist_patterns_changes_alone_and_can_be_undone(new_desk):
    desk = new_desk("letters")
    before = desk.project.material.patterns
    edit(desk, grids.TlearnGrid.set_cell, 3, 0, "0,5")
    edit(desk, grids.TlearnGrid.set_cell, 4, before.widths[0], "*")
    edit(desk, grids.TlearnGrid.set_cell, 5, sum(before.widths), "1")
    after = desk.project.material.patterns
    assert np.argwhere(after.inputs != before.inputs).tolist() == [[3, 0]]
    assert np.argwhere(after.targets != before.targets).tolist() == [[4, 0]]
    assert after.resets.tolist() == [5]
    asyncio.run(desk.project.travel(-3))
    assert np.array_equal(desk.project.material.patterns.inputs, before.inputs)
    assert not desk.file("net.reset").exists()


def test_a_table_is_sorted_by_number_and_keeps_its_form(new_desk):
    desk = new_desk(TABLE)
    edit(desk, grids.sort, 1, True)
    expected = "My fruit\n# in grams\nname;weight;it's\nc;20;x\nb;9;y\nd;3;y\n'=a;-1,5;x\n"
    assert desk.project.text("table.csv") == expected
    with pytest.raises(kl.FileError, match="weight has no value"):
        edit(desk, grids.TableGrid.set_cell, 0, 1, "")
    assert desk.project.text("table.csv") == expected and desk.is_ready


@pytest.mark.parametrize(
    "row", ["0 0,5 1", "0\t0,5\t1", "0;0,5;1", "0, 0.5, 1", "0,0.5,1", "\n  0  0.5  1 "]
)
def test_pasted_rows_need_no_header(new_desk, row):
    patterns = new_desk(f"{row}\n{row}\n", targets=2).project.material.patterns
    assert (patterns.inputs.tolist(), patterns.targets.tolist()) == ([[0]] * 2, [[0.5, 1]] * 2)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1,2,3,class\n0,0,1,a\n1,0,1,b\n", (2, 3, 2)),
        ("0,0,a\n1,0,b\n1,1,a\n", (3, 2, 2)),
        ("010110 01\n111000 10\n", (2, 6, 2)),
        ("10 1\n11 0\n", (2, 1, 1)),
        ("a b y\n0 0,5 1\n", (1, 2, 1)),
    ],
)
def test_a_header_is_told_from_a_pattern(new_desk, text, shape):
    patterns = new_desk(text).project.material.patterns
    assert (len(patterns), *patterns.widths) == shape


def test_training_waits_for_an_edit_and_the_cf_follows_the_table(new_desk):
    desk = new_desk(TABLE)

    async def both():
        await asyncio.gather(desk.project.type_in("table.csv", TABLE + "e;4;z\n"), desk.train())

    asyncio.run(both())
    assert desk.model.training.sweeps and "outputs = 3" in desk.project.text("net.cf")
    assert desk.project.rewrites == {"net.cf": 1}


def test_weights_and_test_sets_from_files(new_desk):
    desk, other = new_desk("xor"), new_desk("encoder")
    asyncio.run(desk.train())
    files = {"x.wts": desk.workspace.bytes_of("x.wts", partial(kl.save, desk.model.training))}
    with pytest.raises(kl.FileError, match=r"another \.cf"):
        asyncio.run(other.load_weights(files))
    desk.forget()
    asyncio.run(desk.load_weights(files))
    assert kl.verify(desk.model, desk.project.material.patterns).accuracy == 1
    with pytest.raises(kl.FileError, match=r"new\.data"):
        asyncio.run(desk.add_test_set({"new.data": b"distributed 1\n1"}))
    asyncio.run(desk.add_test_set({"new.data": b"distributed 1\n1 0"}))
    assert desk.test_set == "new" and "test-new" in network_script(desk)


def test_a_desk_of_version_1_opens(tmp_path):
    shutil.copytree(DATA / "workspace_v1", tmp_path / "work")
    desk = NetworkDesk(Workspace(tmp_path / "work"), "xor")
    assert kl.verify(desk.model, desk.project.material.patterns).accuracy == 1
    assert "kl.train(" in network_script(desk)
