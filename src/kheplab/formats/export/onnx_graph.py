"""ONNX, for feed-forward networks. Nodes that can be computed at once become one matrix product."""

from itertools import pairwise
from typing import Any

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.wheels import HALF, OPPOSED, TWO_LEVEL
from kheplab.extras import require
from kheplab.formats.export.tables import check_float32_will_do, tables_of
from kheplab.formats.files import PathLike, blaming, file_error, replacing
from kheplab.i18n import _
from kheplab.network.codes import check_table_size
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.plan import first_nodes_of_tiles
from kheplab.robot.body import SENSORS, TOP_SPEED

OPSET, IR_VERSION = 17, 8


def write_onnx(thing: Model | NetworkController, path: PathLike) -> None:
    """From `inputs`, or a controller's `proximity` and `light`, to `outputs` and its `speeds`."""
    onnx = require("onnx", "onnx")
    if thing.network.topology.recurrent:
        message = _(
            "ONNX takes only feed-forward networks, and this one has a memory. Use .c, .py or .js."
        )
        raise file_error(path, message)
    graph, tables = _Graph(onnx), tables_of(thing)
    check_float32_will_do(tables, path)
    takes, gives = {"inputs": tables["inputs"]}, {"outputs": tables["outputs"]}
    given = "inputs"
    if isinstance(thing, NetworkController):
        takes = dict.fromkeys(["proximity", "light"][: 1 + thing.uses_light], SENSORS)
        given = graph.columns(graph.add("Concat", *takes, axis=1), range(tables["inputs"]))
    inputs = graph.add(
        "Add", graph.add("Mul", given, tables["input_gains"]), tables["input_offsets"]
    )
    with blaming(path):
        outputs = _forward(graph, thing.network, inputs, tables)
    graph.add(
        "Add",
        graph.add("Mul", outputs, tables["output_gains"]),
        tables["output_offsets"],
        name="outputs",
    )
    if isinstance(thing, NetworkController):
        gives["speeds"] = 2
        graph.add("Clip", _speeds(graph, outputs, tables), -TOP_SPEED, TOP_SPEED, name="speeds")

    ends = (
        [
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", width])
            for name, width in side.items()
        ]
        for side in (takes, gives)
    )
    model = onnx.helper.make_model(
        onnx.helper.make_graph(graph.nodes, "kheplab", *ends, graph.constants),
        producer_name="kheplab",
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    with replacing(path) as file:
        file.write(model.SerializeToString())


class _Graph:
    def __init__(self, onnx: Any) -> None:
        self._onnx, self.nodes, self.constants = onnx, list[Any](), list[Any]()

    def add(self, operator: str, *operands: Any, name: str = "", **attributes: Any) -> str:
        """Operands are the names of earlier results, or constants. Returns this result's name."""
        names = [one if isinstance(one, str) else self.constant(one) for one in operands]
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self._onnx.helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self._onnx.numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def columns(self, table: str, chosen: Any) -> str:
        return self.add("Gather", table, self.constant(chosen, np.int64), axis=1)


def _forward(graph: _Graph, network: Network, inputs: str, tables: dict[str, Any]) -> str:
    topology = network.topology
    # The bias goes in front, and any inputs that no sensor feeds go behind. All are constants.
    constants = np.array(tables["start"][: topology.first_node])
    constants[1 : 1 + tables["inputs"]] = 0
    room = graph.constant([0, 1, 0, topology.inputs - tables["inputs"]], np.int64)
    units = graph.add("Add", graph.add("Pad", inputs, room), constants)
    firsts = first_nodes_of_tiles(topology, topology.nodes, np.zeros(0, np.int64))
    for first, end in pairwise([*(firsts + topology.first_node), topology.units]):
        links = (first <= topology.receivers) & (topology.receivers < end)
        senders = np.union1d(topology.senders[links], 0)
        check_table_size(len(senders), end - first)
        matrix = np.zeros((len(senders), end - first), np.float32)
        places = (
            np.searchsorted(senders, topology.senders[links]),
            topology.receivers[links] - first,
        )
        np.add.at(matrix, places, network.weights[links])
        net = graph.add("MatMul", graph.columns(units, senders), matrix)
        activity = _activate(
            graph, topology.functions[first - topology.first_node], net, tables["net_limit"]
        )
        units = graph.add("Concat", units, activity, axis=1)
    return graph.columns(units, topology.outputs)


def _activate(graph: _Graph, function: str, net: str, limit: float) -> str:
    if function == "linear":
        return net
    if function == "binary":
        return graph.add("Where", graph.add("Greater", net, 0), 1, -1)
    if function == "clipped":
        return graph.add("Clip", net, 0, 1)
    logistic = graph.add("Sigmoid", graph.add("Clip", net, -limit, limit))
    return (
        logistic if function == "logistic" else graph.add("Sub", graph.add("Mul", logistic, 2), 1)
    )


def _speeds(graph: _Graph, outputs: str, tables: dict[str, Any]) -> str:
    gain, centre, count = tables["wheel_gain"], tables["wheel_centre"], tables["outputs"]
    if tables["wheel_kind"] == TWO_LEVEL:
        return graph.add("Where", graph.add("Greater", outputs, centre), gain, -gain)
    half = HALF if tables["wheel_kind"] == OPPOSED else 0.5
    notches = graph.add(
        "Floor", graph.add("Add", graph.add("Mul", graph.add("Sub", outputs, centre), gain), half)
    )
    signs = (np.eye(count, 2) - np.eye(count, 2, -2)) * [1, count > 1]
    return graph.add(
        "Add", graph.add("MatMul", notches, signs), [0, tables["right_speed"] * (count == 1)]
    )
