"""A damaged file gives our own error, or something that the kernels can use."""

import random
import re

import pytest
from format_samples import SAMPLES, own
from mutations import mutated
from samples import OWN

import kheplab as kl

CASES = 40


@pytest.mark.filterwarnings("ignore::kheplab.errors.Notice")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_works_or_gives_our_error(tmp_path, name):
    sample, luck, refused = SAMPLES[name], random.Random(name), 0
    (path := tmp_path / name).write_text(sample.text, "utf-8")
    sample.use(path)
    for _case in range(CASES):
        path.unlink()
        path.write_bytes(mutated(sample.text, luck))
        try:
            sample.use(path)
        except kl.KheplabError:
            refused += 1
    assert refused


@pytest.mark.parametrize(("place", "byte"), [(0, 0), (11, 1), (20, 255), (45, 0)])
def test_a_damaged_picture(folder, place, byte):
    data = bytearray((OWN / "yard_stored.png").read_bytes())
    data[place] = byte
    (folder / "it.png").write_bytes(data)
    with pytest.raises(kl.FileError, match=r"it\.png: cannot be read: [^<]*$"):
        kl.load_world("it.png", scale=2)


@pytest.mark.parametrize("name", ["\\u0000", "a" * 5000, "."], ids=["null", "long", "folder"])
def test_a_file_may_name_what_cannot_be_a_file(kheplab, folder, name):
    for file, command in ("training_v1.json", "test"), ("experiment_v1.toml", "study"):
        text = re.sub('"(elman|world_v1.json)"', lambda _old: f'"{name}"', own(file))
        (folder / file).write_text(text, "utf-8")
        assert "Error: " in kheplab(f"{command} {file}", status=1).err
