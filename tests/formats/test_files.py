import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import OWN

import kheplab as kl


def test_a_full_disk_leaves_the_old_file_whole(folder, classic, monkeypatch):
    def full(_file):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder / "it.json").write_text("precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(kl.FileError, match="No space left"):
        kl.save(classic, "it.json")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("it.json", "precious")]


@pytest.mark.parametrize("name", ["José Muñoz/lab 1/it.JSON", "~$draft/it.json"])
def test_missing_folders_are_made(folder, classic, name):
    kl.save(classic, name)
    assert kl.load_controller(name).network == classic.network


def test_what_cannot_be_read_or_written_names_its_cause(folder, classic):
    (folder / "folder.json").mkdir()
    (folder / "picture.json").write_bytes((OWN / "yard_stored.png").read_bytes())
    for attempt, cause in [
        (lambda: kl.load_world("mase"), "no such file.*maze"),
        (lambda: kl.load_controller("gone.json"), "no such file.*classic"),
        (lambda: kl.load_situations("gone.csv"), "no such file"),
        (lambda: kl.load_world("folder.json"), "cannot be read"),
        (lambda: kl.load_world("picture.json"), "not a text file"),
        (lambda: kl.load_world(5), "name or a path"),
        (lambda: kl.save(classic, "folder.json"), "folder"),
        (lambda: kl.save(classic, "picture.json/it.json"), "not a folder"),
        (lambda: kl.save(classic, "it.world"), r"\.json, \.red"),
        (lambda: kl.save(print, "it.json"), "can be saved"),
    ]:
        with pytest.raises(kl.InputError, match=cause):
            attempt()


SAMPLES = {
    "yard.world": kl.load_world,
    "world_v1.json": kl.load_world,
    "controller_v1.json": kl.load_controller,
    "RedNeuronal": kl.load_controller,
    "patterns.csv": kl.load_situations,
}
damage = st.binary(max_size=4) | st.sampled_from([b"-", b",", b'"', b"\n", b"9" * 30, b"e99"])


@pytest.mark.filterwarnings("ignore::kheplab.errors.Notice")
@pytest.mark.parametrize("name", SAMPLES)
@given(place=st.floats(0, 1), removed=st.sampled_from([0, 1, 5, 10**6]), inserted=damage)
def test_a_damaged_file_loads_or_gives_our_error(tmp_path_factory, name, place, removed, inserted):
    data = bytearray((OWN / name).read_bytes())
    start = int(place * len(data))
    data[start : start + removed] = inserted
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(data)
    try:
        loaded = SAMPLES[name](path)
    except kl.FileError as error:
        assert str(error).startswith(str(path))
    else:
        assert isinstance(loaded, kl.World | kl.NetworkController | kl.Situations)
