"""Exported programs, compiled and run, against kheplab's own answers on 1,000 inputs."""

import copy
import json
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from samples import OWN, random_network, rewired

import kheplab as kl

NASTY = '*/ "; exit(3); //\n\\ ??/ $inputs \'\'\' """ </script> ñ\u2028`${1}`'
C_MAIN = """
#include <stdio.h>
int main(void) {
    float given[64], outputs[64];
    int i, row, whole[16] = {0}, speeds[2];
    for (row = 0; row < 1000; row++) {
        for (i = 0; i < WIDTH; i++) if (scanf("%f", &given[i]) != 1) return 1;
        STEP
        puts("");
    }
    return (void)outputs, (void)whole, (void)speeds, 0;
}
"""
C_STEPS = {
    "step": """for (i = 0; i < 16; i++) whole[i] = (int)given[i];
        kheplab_step(whole, whole + 8, speeds); printf("%d %d", speeds[0], speeds[1]);""",
    "predict": """kheplab_predict(given, outputs);
        for (i = 0; i < OUTPUTS; i++) printf("%.9g ", outputs[i]);""",
}


def output_of(*command, given=""):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiled(main):
    Path("main.c").write_text('#include "it.c"\n' + main)
    output_of(
        "gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "main.c", "-o", "main"
    )
    return "./main"


def run_c(function, rows):
    main = C_MAIN.replace("WIDTH", str(rows.shape[1])).replace("STEP", C_STEPS[function])
    return np.loadtxt(
        output_of(compiled(main), given=" ".join(map(str, rows.flat))).splitlines(), ndmin=2
    )


def run_py(function, rows):
    call = runpy.run_path("it.py")[function]
    return [call(row[:8], row[8:]) if function == "step" else call(row) for row in rows.tolist()]


def run_js(function, rows):
    call = "net.step(row.slice(0, 8), row.slice(8))" if function == "step" else "net.predict(row)"
    script = f"""const net = require("./it.js"), rows = JSON.parse(require("fs").readFileSync(0));
        console.log(JSON.stringify(rows.map(row => {call})))"""
    return json.loads(output_of("node", "-e", script, given=json.dumps(rows.tolist())))


def run_onnx(function, rows):
    onnx.checker.check_model("it.onnx", full_check=True)
    onnxruntime = pytest.importorskip("onnxruntime", reason="onnxruntime needs Python 3.14")
    session = onnxruntime.InferenceSession("it.onnx")
    parts = {"inputs": rows, "proximity": rows[:, :8], "light": rows[:, 8:]}
    given = {one.name: parts[one.name].astype(np.float32) for one in session.get_inputs()}
    return session.run(["speeds" if function == "step" else "outputs"], given)[0]


RUNNERS = {"c": run_c, "py": run_py, "js": run_js, "onnx": run_onnx}


def opposed(text, speeds=(0, 0)):
    Path("it.network").write_text(text)
    return kl.load_controller("it.network").with_body(kl.Body(speeds=speeds))


CONTROLLERS = {
    "classic": lambda: kl.load_controller("classic"),
    "rule": lambda: kl.load_controller("rule"),
    "light": lambda: kl.load_controller("light-seeking"),
    "two-level": lambda: kl.teach(two_level=True).controller,
    "opposed": lambda: opposed("19,0,3\nI1: O1(0.45) O2(0.3)\nI3: O3(1.1) O3(0.2)\nI12: O2(2)"),
    "one wheel": lambda: opposed("3,0,1\nI3: O1(1)", (0, -4)),
    "hebbian": lambda: (
        kl.drive(
            kl.load_controller(OWN / "wanderer.network"), kl.load_world("clutter"), steps=99, seed=1
        ).controller
    ),
}


@pytest.mark.parametrize("language", RUNNERS)
@pytest.mark.parametrize("name", CONTROLLERS)
def test_a_controller_gives_the_same_speeds(folder, name, language):
    controller, rng = CONTROLLERS[name](), np.random.default_rng(0)
    if language == "onnx" and name == "hebbian":
        with pytest.raises(kl.FileError, match="feed-forward"):
            kl.export(controller, "it.onnx")
        return
    rows = np.hstack([1023 * rng.random((1000, 8)) ** 4, rng.uniform(50, 525, (1000, 8))]).astype(
        int
    )
    kl.export(controller, f"it.{language}")
    ours = copy.copy(controller)
    expected = [ours(kl.Readings(row[:8], row[8:])) for row in rows]
    assert len({*expected}) > 2
    np.testing.assert_array_equal(RUNNERS[language]("step", rows), expected)


@pytest.mark.parametrize("language", RUNNERS)
@pytest.mark.parametrize("seed", [1, 7, 9])
def test_any_graph_gives_the_same_outputs(folder, seed, language):
    network = random_network(seed, recurrent=language != "onnx")
    if language != "onnx":
        plastic = np.arange(network.topology.links) % 50 == 0
        bounded = np.isin(network.topology.functions, ["logistic", "clipped"])
        plastic &= bounded[network.topology.receivers - network.topology.first_node]
        network = rewired(
            network, delayed_nodes=network.topology.outputs[: seed // 8], plastic=plastic
        )
    network = rewired(network, like_tlearn=seed == 7)
    rows = np.random.default_rng(0).uniform(-3, 3, (1000, network.topology.inputs)).round(3)
    kl.export(network, f"it.{language}")
    np.testing.assert_allclose(RUNNERS[language]("predict", rows), network.predict(rows), atol=2e-5)


@pytest.fixture
def model():
    inputs = (kl.Field(NASTY, (0,), None, 100, 20), kl.Field("b", (1,)))
    outputs = (
        kl.Field("price", (0,), None, 5, 3),
        kl.Field("kind", (1, 2), kl.Codes.one_hot(["x", NASTY])),
    )
    return kl.Model(kl.Network.layered(2, 3, 3, seed=1), kl.Fields(inputs, outputs))


@pytest.mark.parametrize("language", RUNNERS)
def test_a_model_takes_and_gives_numbers_in_its_columns_own_units(kheplab, model, language):
    kl.save(model, "it.json")
    kheplab(f"export it.json -o it.{language}")
    rows = np.random.default_rng(0).uniform((50, 0), (150, 1), (1000, 2)).round(3)
    prices = model.predict({NASTY: rows[:, 0], "b": rows[:, 1]})["price"]
    np.testing.assert_allclose(
        np.array(RUNNERS[language]("predict", rows))[:, 0], prices, atol=1e-5
    )


@pytest.mark.parametrize("name", ["it.c", "it.onnx"])
def test_a_column_that_float32_cannot_hold_is_refused(folder, name):
    fields = kl.Fields(inputs=(kl.Field("when", (0,), None, 1.7e9, 30),))
    with pytest.raises(kl.FileError, match="when varies too little"):
        kl.export(kl.Model(kl.Network.layered(1, 1), fields), name)


def test_names_stay_text(folder, model):
    for language in "c", "py", "js":
        kl.export(model, f"it.{language}")
    assert runpy.run_path("it.py")["OUTPUT_NAMES"] == ["price", "x", NASTY]
    assert (
        output_of("node", "-e", 'process.stdout.write(require("./it.js").inputNames[0])') == NASTY
    )
    assert "</script>" not in Path("it.js").read_text()
    main = (
        "#include <stdio.h>\nint main(void) { return fputs(kheplab_input_names[0], stdout) < 0; }\n"
    )
    assert output_of(compiled(main)) == NASTY


def test_the_command_takes_controllers_and_projects(kheplab, tlearn):
    kheplab("examples xor")
    assert "no .wts file" in kheplab("export xor -o it.py", status=1).err
    tlearn("-f xor -s 4000 -r 0.3 -m 0.9 -S 1")
    kheplab("export xor -o it.py")
    assert np.round(run_py("predict", np.array([[0, 1], [1, 1]]))).tolist() == [[1], [0]]
    kl.save(kl.load_controller("classic"), "it.json")
    for name in "classic", "it.json":
        kheplab(f"export {name} -o it.c")
        assert (
            "void kheplab_step(const int proximity[8], const int light[8], int speeds[2])"
            in Path("it.c").read_text()
        )
