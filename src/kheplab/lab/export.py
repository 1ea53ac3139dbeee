"""`export`: a network or a controller as a program of its own."""

from kheplab.control.controller import NetworkController
from kheplab.formats.export.onnx_graph import write_onnx
from kheplab.formats.export.source_code import write_source
from kheplab.formats.files import PathLike, as_path, file_error, suffix_of
from kheplab.formats.json_schema import ControllerEntry, ModelEntry, NetworkEntry
from kheplab.formats.json_text import read_entry
from kheplab.formats.tlearn.project import member, root_of
from kheplab.i18n import _
from kheplab.lab.catalogue import load_network_controller
from kheplab.lab.controllers import CONTROLLERS
from kheplab.lab.sources import Subject
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult


def export(thing: NetworkController | Model | TrainingResult | Network, path: PathLike) -> None:
    """Write C (.c), Python (.py), JavaScript (.js) or, with no memory in the network, .onnx."""
    write = (
        write_onnx if suffix_of(path, [".c", ".py", ".js", ".onnx"]) == ".onnx" else write_source
    )
    write(thing if isinstance(thing, NetworkController) else Model.of(thing), path)


def open_exportable(name: str) -> NetworkController | Model:
    """Any controller that is a network, or whatever `kheplab test` takes."""
    suffix = as_path(name).suffix.lower()
    if suffix == ".json":
        entry = read_entry(name, ModelEntry, NetworkEntry, ControllerEntry)
        is_network = not isinstance(entry, ControllerEntry)
    else:
        is_project = name.lower() not in CONTROLLERS and member(root_of(name), ".cf").exists()
        is_network = suffix == ".wts" or (is_project and suffix not in (".robot", ".network"))
    if not is_network:
        return load_network_controller(name)
    if (subject := Subject.open(name)).path is None:
        raise file_error(name, _("this project has no .wts file."))
    return subject.model
