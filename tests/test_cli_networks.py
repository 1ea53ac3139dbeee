"""`kheplab train`, `test`, `inspect` and `translate`."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import XOR_FILES, write_project

import kheplab as kl
from kheplab.network.trainer import Trainer


@pytest.fixture
def spots(folder):
    """Three clouds of points, sorted by class and far from the origin, with awkward names."""
    rng, names = np.random.default_rng(0), ["=1+1", "[bold]$^$", "ñu"]
    for name, count in ("spots", 30), ("more", 5):
        points = [
            (*rng.normal(1000 + 300 * np.array([k, k % 2]), 30), names[k])
            for k in range(3)
            for _ in range(count)
        ]
        Path(f"{name}.csv").write_text(
            "x,y,kind\n" + "".join("{},{},{}\n".format(*row) for row in points), "utf-8"
        )
    return names


def test_from_a_table_to_a_confusion_matrix(kheplab, spots):
    assert "3 classes" in kheplab("train spots.csv --target kind --hidden 6 --sweeps 3000").out
    assert kl.load_model("spots.json").network.topology.nodes == 6 + 3
    report = kheplab("test spots.json more.csv --json -o answers.csv")
    assert report["answers"][0]["labels"] == spots
    assert report["answers"][0]["confusion"] == (5 * np.eye(3)).tolist()
    with Path("answers.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["kind given"] == "'=1+1"
    assert kheplab("test spots.json").out.count("[bold]$^$") > 2


def test_nothing_is_overwritten_unless_it_is_named(kheplab, spots):
    for _ in range(2):
        kheplab("train spots.csv -t kind --sweeps 10")
        kheplab("inspect spots.json --only weights")
    assert Path("spots-2.json").exists()
    assert Path("kheplab-inspect/weights-2.png").exists()


def test_a_model_finds_its_data_after_both_are_moved(kheplab, spots):
    Path("work").mkdir()
    shutil.move("spots.csv", "work")
    kheplab("train work/spots.csv -t kind --sweeps 10 -o work/nets/it.json")
    shutil.move("work", "elsewhere")
    assert kheplab("test elsewhere/nets/it.json --json")["patterns"] == 90


def test_each_of_several_seeds_is_what_that_seed_gives_alone(kheplab, spots):
    command = "train spots.csv -t kind --sweeps 900 --validation 20%"
    report = kheplab(f"{command} --seed 4 --seeds 7 -o many.json --json")
    assert (report["patterns"], [run["seed"] for run in report["runs"]]) == (72, [*range(4, 11)])
    kheplab(f"{command} --seed 6 -o one.json")
    assert kl.load_model("one.json").network == kl.load_model("many-seed6.json").network
    assert kheplab("test one.json --best --json")["rms"] > 0


@pytest.mark.parametrize(
    "source", ["spots.csv -t kind --validation more.csv", "letters --rule rtrl --seeds 2"]
)
def test_a_run_that_dies_goes_on_exactly_from_its_checkpoint(kheplab, spots, monkeypatch, source):
    command, ending = f"train {source} --sweeps 1000 --threads 1", "-seed1" * ("seeds" in source)
    kheplab(f"{command} -o whole.json")
    advance = Trainer.advance

    def dying(trainer, until):
        if trainer.done >= 600:
            raise MemoryError
        advance(trainer, until)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "advance", dying)
        kheplab(f"{command} -o cut.json --checkpoint-every 300", status=1)
    assert kl.load_model(f"cut{ending}.json").training.sweeps == 600
    kheplab(f"{command} -o cut.json --resume")
    for whole in Path().glob("whole*.json"):
        assert (
            kl.load_model(whole).network
            == kl.load_model(whole.name.replace("whole", "cut")).network
        )


@pytest.mark.parametrize("validation", ["0.2", "more.csv"])
def test_a_resumed_run_keeps_its_columns_settings_and_validation_set(kheplab, spots, validation):
    command = f"train spots.csv -t kind --hidden 3 --rate 0.05 --validation {validation}"
    whole = kheplab(f"{command} --sweeps 600 -o nets/whole.json --json")["runs"][0]
    kheplab(f"{command} --sweeps 200 -o nets/it.json")
    resumed = kheplab("train spots.csv --resume --sweeps 600 -o nets/it.json --json")["runs"][0]
    assert (resumed["rms"], resumed["validation_rms"]) == (whole["rms"], whole["validation_rms"])
    for command, cause in (
        ("train spots.csv -t x --weights nets/it.json", "targets are: kind"),
        ("train spots.csv --hidden 4 --resume -o nets/it.json", "--hidden does not match"),
        ("test nets/it.json more.csv -o more.csv", "being read"),
    ):
        assert cause in kheplab(command, status=1).err


def test_a_project_trains_as_in_tlearn_and_its_weights_can_be_tested(kheplab, tlearn):
    write_project()
    tlearn("-f net -s 4000 -r 0.3 -m 0.9 -S 1 -E 100")
    kheplab("train net --sweeps 4000 --rate 0.3 -o ours.wts")
    assert Path("ours.wts").read_text() == Path("net.4000.wts").read_text()
    for name in "net", "net.cf", "net.4000.wts", "ours.wts":
        assert kheplab(f"test {name} --json")["accuracy"] == 1
    Path("novel.data").write_text("distributed 1 0.9 0.1")
    Path("it.codes").write_text("same 0\ndifferent 1")
    assert kheplab("test net novel --codes it.codes --json")["answers"][0]["given"] == ["different"]


def test_inspect_draws_everything_and_saves_a_lesioned_network(kheplab, tlearn):
    write_project()
    assert "random" in kheplab("inspect net --only architecture").out
    tlearn("-f net -s 4000 -r 0.3 -m 0.9 -S 1 -E 100")
    report = kheplab("inspect net -o look --lesion-links '3 from 1' --format svg --json")
    assert (report["scores"]["intact"]["accuracy"], report["links_cut"]) == (1, 1)
    assert len(report["files"]) == 10
    assert report["leaves"] == ["00", "01", "10", "11"]
    assert kheplab("test look/lesioned.json --json")["rms"] == report["scores"]["lesioned"]["rms"]
    again = kheplab("test look/lesioned.wts --project net --json")
    assert (
        again["rms"]
        == pytest.approx(report["scores"]["lesioned"]["rms"])
        != report["scores"]["intact"]["rms"]
    )


def test_labels_stay_text_in_figures(kheplab, spots):
    kheplab("train spots.csv -t kind --sweeps 500")
    kheplab("inspect spots.json -o look --format svg --only confusion,components")
    assert all(
        "$^$" in Path(f"look/{name}.svg").read_text("utf-8") for name in ("confusion", "components")
    )


def test_translate_makes_a_projects_patterns(kheplab, folder):
    Path("text.txt").write_text("Dog runs\ndog sleeps\n")
    assert "inputs = 3" in kheplab("translate text.txt -o net --reset-lines").out
    Path("net.cf").write_text(
        XOR_FILES["cf"]
        .replace("puts = 2", "puts = 3")
        .replace("puts = 1", "puts = 3")
        .replace("is 3", "are 1-3")
    )
    patterns = kl.load_project("net").patterns
    assert kl.load_codes("net.codes").decode(patterns.targets) == ["runs", "dog", "sleeps", "dog"]
    assert patterns.resets.tolist() == [0, 2]
    assert "--overwrite" in kheplab("translate text.txt -o net", status=1).err
    Path("text.txt").write_text("dog runs\ncat runs")
    assert "text.txt, line 2" in kheplab("translate text.txt -o x --codes net.codes", status=1).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train spots.csv", "x, y, kind"),
        ("train spots.csv -t knd", "Did you mean kind"),
        ("train spots.csv -t kind --hidden six", "--hidden takes"),
        ("train spots.csv -t kind -o it.wts", "must end in"),
        ("train spots.csv -t kind --validation 0.001", "empty"),
        ("train spots.csv -t kind --resume", "-o"),
        ("train xor --resume -o it.json", "nothing to resume"),
        ("train xor --hidden 3", "not a project"),
        ("train xor --rate 1e30", "diverged"),
        ("train xro", "xor, encoder"),
        ("test spots.csv", "network first"),
        ("test xor", "Train it first"),
        ("inspect xor --best", "--validation"),
        ("inspect xor --lesion-nodes 9", "no node 9"),
        ("inspect xor --only hinton", "architecture, weights"),
    ],
)
def test_a_mistake_gets_its_cure(kheplab, spots, command, cause):
    assert cause in kheplab(command, status=1).err
