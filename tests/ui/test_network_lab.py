import re
import zipfile

import numpy as np
from playwright.sync_api import expect

import kheplab as kl
from kheplab.lab.examples import FOLDER

FRUIT = "nombre;peso;color;fruta\n<b>a</b>;1,5;rojo;manzana\nb;9,5;verde;pera\nc;1,2;rojo;manzana\n"


def train(user, button="Train"):
    user.seen("button", button).dblclick(delay=40)  # as some people do
    expect(user.seen("button", "Stop")).to_be_visible()
    expect(user.seen("button", "Train")).to_be_visible()


def weights_by_script(user):
    exec(user.script(), names := {})
    return names["result"].network.weights


def test_from_the_cf_file_to_a_lesion(visit, folder):
    user = visit("networks")
    expect(user.page.get_by_alt_text("The network")).to_be_visible()
    user.page.get_by_text("3 from 1-2").click()
    user.page.keyboard.press("End")
    user.page.keyboard.type("9")
    user.sees("net.cf, line 10: there is no node 29")
    expect(user.page.locator(".cm-line.faulty")).to_have_text("3 from 1-29")
    user.page.keyboard.press("Backspace")
    expect(user.page.locator(".cm-line.faulty")).to_have_count(0)
    user.page.keyboard.press("Control+a")
    user.page.keyboard.type(typed := (FOLDER / "xor.cf").read_text(), delay=5)
    user.page.keyboard.press("Tab")  # it leaves the editor, and does not indent
    user.type("Hidden neurons", "3")
    expect(user.page.locator(".cm-content").first.locator(".cm-line")).to_have_text(
        typed.split("\n")
    )
    user.press("Write the layers")
    user.sees("nodes = 4")

    user.tab("Patterns")
    user.press("Sort by 4")
    expect(user.field("row 2, i1")).to_have_value("1")
    user.type("row 2, 4", "1")  # now it is "or"
    user.type("row 1, i1", "x")
    user.sees("i1 must be a number")
    user.type("Learning rate", "fast")
    user.press("Train")
    user.sees("Learning rate must be a number")
    user.type("Learning rate", "0,2")
    user.type("Sweeps", "4.000")
    train(user)
    user.sees("Trained for 4,000 sweeps")
    train(user, "Resume")
    user.sees("Trained for 8,000 sweeps")
    user.page.locator(".square").nth(1).click()
    expect(user.field("From")).to_have_value("i1")
    user.field("Weight").fill("3,25")
    user.field("Weight").press("Enter")
    expect(user.page.locator(".square title").nth(1)).to_have_text("i1 → 1: 3.250")

    user.tab("Test")
    user.sees("100.0%")
    user.press("Probe")
    user.sees("node 3")
    user.tab("Activity")
    user.press("Next pattern")
    user.press("neuron 1")
    user.sees("× 3.250")
    user.tab("One step")
    user.sees("The error of this pattern goes from")
    user.press("Make these changes")
    user.tab("Analysis")
    expect(user.page.get_by_alt_text("Cluster tree")).to_be_visible()
    user.press("Principal components")
    expect(user.page.get_by_alt_text("Principal components")).to_be_visible()
    user.type("Nodes to cut out", "1-2")
    user.press("Cut")
    user.sees("after")

    assert "rate=0.2," in user.script()
    saved = kl.load_model(user.download("xor.json")).network.weights
    assert np.array_equal(weights_by_script(user), saved)
    assert (saved == 0).sum() == 8
    assert zipfile.ZipFile(user.download("xor.zip")).read("xor.teach").split()[2:] == [
        *b"0 1 1 1".split()
    ]
    for name in "xor.8000.wts", "xor.onnx", "answers.csv", "activity.csv", "error.png":
        assert user.download(name).stat().st_size > 50


def test_the_digit_pad(visit):
    user = visit("networks")
    user.tab("Digit pad")
    user.sees("It reads 1")
    user.press("Clear")
    for row, column in (1, 1), (1, 2), (1, 3), (2, 3), (3, 3), (4, 3), (5, 3):
        user.press(f"row {row}, {column}")
    expect(user.field("The 15 bits")).to_have_value("111001001001001")
    user.sees(f"It reads {kl.DigitReader().read('111001001001001').digit}")
    expect(user.page.locator(".hidden-unit")).to_have_count(6)
    with user.page.expect_navigation():
        user.press("Train your own")
    user.sees("This is your network, trained for 0 sweeps")
    train(user)
    user.type("The 15 bits", "111 101 111 101 111")
    user.sees("It reads 8")
    expect(user.page.locator(".answer .on")).to_have_count(13)
    user.tab("Test")
    user.choose("Data", "digits-distorted")
    expect(user.page.locator(".results .right")).to_have_count(2)


def test_tables_projects_and_stopping(visit, server):
    user = visit("networks")
    user.item("Open", "Paste patterns").click()
    user.type("Patterns", "0\t0\t0,1\n0\t1\t0,9\n1\t1\t0,9")
    with user.page.expect_navigation():
        user.press("Use these")
    user.sees("Inputs: 2 · outputs: 1 · patterns: 3")

    user.upload(user.item("Open", "A tlearn project"), {"photo.csv": bytes(range(256))})
    user.sees("photo.csv: this is not a text file")
    with user.page.expect_navigation():
        user.upload(user.item("Open", "A tlearn project"), {"fruta.csv": FRUIT.encode("cp1252")})
    user.sees("Inputs: 3 · outputs: 2 · patterns: 3")
    user.tab("Patterns")
    user.choose("Left out", "color")
    user.sees("Inputs: 1 · outputs: 2")
    user.press("Add a row")
    user.type("row 4, fruta", "uva")
    user.sees("Inputs: 1 · outputs: 3 · patterns: 4")
    user.type("Sweeps", "1e12")
    user.press("Train")
    user.sees(re.compile(r"Trained for \d+,\d+,\d+ sweeps"))
    user.page.reload()
    user.press("Stop")
    expect(user.seen("button", "Train")).to_be_visible()
    user.tab("Test")
    user.sees("<b>a</b>")
    assert kl.load_model(user.download("fruta.json")).training.sweeps > 1e6
    archive = zipfile.ZipFile(user.download("fruta.zip"))
    with user.page.expect_navigation():
        files = {name: archive.read(name) for name in archive.namelist()}
        user.upload(user.item("Open", "A tlearn project"), files)
    user.sees("Inputs: 1 · outputs: 3 · patterns: 4")

    files = {path.name.upper(): path.read_bytes() for path in FOLDER.glob("letters.*")}
    with user.page.expect_navigation():
        user.upload(user.item("Open", "A tlearn project"), files)
    user.sees("LETTERS")
    train(user)
    user.tab("Activity")
    user.press("neuron 1")
    user.sees("(t−1)")
    names = {path.name for path in (server.workspace / "network-lab").iterdir()}
    assert names == {"xor", "pasted", "fruta", "fruta-2", "LETTERS"}
