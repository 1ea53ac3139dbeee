import pytest
from samples import OWN

import kheplab as kl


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
