"""The network lab's screen as a Python script. Users' text goes in through `repr` alone."""

from collections.abc import Iterator

from kheplab.desk.digit_pad import reads_digits
from kheplab.desk.network import WEIGHTS_FILE, NetworkDesk, chosen_nodes, keywords
from kheplab.desk.project import CF, CODES, ROOT, TABLE


def network_script(desk: NetworkDesk) -> str:
    parts = ["import kheplab as kl"], _project(desk), _weights(desk), _test(desk), _tab(desk)
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _project(desk: NetworkDesk) -> Iterator[str]:
    state, material = desk.state, desk.project.material
    if desk.project.is_table:
        columns = keywords({"classes": state.classes, "ignore": state.ignore})
        yield f"table = kl.load_table({_path(desk, TABLE)}, {state.targets!r}, {columns})"
        yield "patterns, fields = table"
        yield f"project = kl.read_cf({_path(desk, CF)})"
    else:
        resets = "" if state.resets else ", resets=False"
        yield f"project = kl.load_project({_path(desk, ROOT)}{resets})"
        yield "patterns = project.patterns"
        codes = f"outputs=kl.load_translation({_path(desk, CODES)}, {material.patterns.widths[1]})"
        yield f"fields = kl.Fields({codes if material.fields.outputs else ''})"


def _weights(desk: NetworkDesk) -> Iterator[str]:
    stage = desk.stage
    if stage.code and stage.code_for == desk.project.material.fingerprint:
        yield from stage.code
    else:
        yield f"result = kl.load_model({_path(desk, WEIGHTS_FILE)}).training"


def _test(desk: NetworkDesk) -> Iterator[str]:
    yield "model = kl.Model(result, fields)"
    if not (path := desk.test_path()):
        yield "tested = patterns"
    elif desk.project.is_table:
        yield f"tested = kl.load_table({str(path)!r}, like=model).patterns"
    else:
        yield f"tested = project.novel_patterns({str(path)!r})"
    yield "print(kl.verify(model, tested))"


def _tab(desk: NetworkDesk) -> Iterator[str]:
    tab, model = desk.state.tab, desk.model
    if tab == "pad":
        network = ", result.network" * reads_digits(model.network)
        yield f"print(kl.DigitReader().read({desk.state.pixels!r}{network}))"
    elif tab == "activity":
        yield f"inside = kl.look_inside(result.network, patterns, {desk.pattern}, **model.timing)"
        yield "print(inside.activity)"
    elif tab == "step":
        options = keywords(desk.step_options())
        yield f"step = kl.backprop_step(result.network, patterns, {desk.pattern}, {options})"
        yield "print(step.deltas, step.network.weights - result.network.weights)"
    elif tab == "analysis" or (tab == "test" and desk.probes):
        nodes = [*chosen_nodes(model, desk.project.material, desk.nodes)]
        yield f"inspection = kl.Inspection(model, tested, {nodes}, axes={desk.axes})"
        figure = f"kl.save_figure(inspection.figure({desk.figure!r}), '{desk.figure}.png')"
        yield figure if tab == "analysis" else "print(inspection.activity)"


def _path(desk: NetworkDesk, name: str) -> str:
    return repr(str(desk.file(name)))
