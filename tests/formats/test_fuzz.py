"""A damaged file gives our own error, or something that the kernels can use."""

import random

import pytest
from format_samples import SAMPLES
from mutations import mutated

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
