"""Networks, and models with their columns and their training, in kheplab's own JSON."""

import base64
import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import finite_array
from kheplab.errors import InputError, Notice
from kheplab.formats.files import PathLike, blaming
from kheplab.formats.json_schema import (
    ControllerEntry,
    FieldEntry,
    ModelEntry,
    NetworkEntry,
    TrainingEntry,
)
from kheplab.formats.json_text import read_entry, write_entry
from kheplab.i18n import _
from kheplab.network.codes import Codes
from kheplab.network.model import Field, Fields, Model, Source
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.settings import Settings
from kheplab.network.topology import Topology


def load_model(path: PathLike) -> Model:
    """Read a saved model or training result. A network or a controller gives a bare one."""
    entry = read_entry(path, ModelEntry, NetworkEntry, ControllerEntry)
    with blaming(path):
        if isinstance(entry, NetworkEntry | ControllerEntry):
            return Model(network_of(entry if isinstance(entry, NetworkEntry) else entry.network))
        assert isinstance(entry, ModelEntry)
        fields = Fields(*(tuple(map(_field, side)) for side in (entry.inputs, entry.outputs)))
        source = Source(**dict(entry.source or {}))
        return Model(_training(entry.training, network_of(entry.network)), fields, source)


def load_network(path: PathLike) -> Network:
    """Read a saved network, or the one in a model or a controller."""
    model = load_model(path)
    if any((field.offset, field.scale) != (0, 1) for side in model.fields for field in side):
        message = _("{path} has scaled columns, which only load_model keeps.", path=path)
        warnings.warn(message, Notice, stacklevel=2)
    return model.network


def write_network(network: Network, path: PathLike) -> None:
    write_entry(NetworkEntry, network_fields(network), path)


def write_model(model: Model, path: PathLike) -> None:
    fields = {
        "source": model.source._asdict(),
        "inputs": [*map(_field_fields, model.fields.inputs)],
        "outputs": [*map(_field_fields, model.fields.outputs)],
        "network": network_fields(model.network),
        "training": _training_fields(model.training),
    }
    write_entry(ModelEntry, fields, path)


def network_of(entry: NetworkEntry) -> Network:
    shape, links = dict(entry), dict(entry.links)
    del shape["links"]
    weights = links.pop("weights")
    for name, unlimited in ("low", -np.inf), ("high", np.inf):
        given = links[name]
        links[name] = [unlimited if x is None else x for x in given] if given else unlimited
    return Network(Topology(**shape, **links), weights)


def network_fields(network: Network) -> dict[str, Any]:
    topology = network.topology
    links = {
        "senders": topology.senders.tolist(),
        "receivers": topology.receivers.tolist(),
        "weights": _shortest(network.weights),
        "delayed": bool(topology.unfolded.any()) and topology.unfolded.tolist(),
        "fixed": bool(topology.fixed.any()) and topology.fixed.tolist(),
    }
    if topology.adapts:
        links["plastic"] = topology.plastic.tolist()
    if topology.repeats.any():
        links["parallel"] = True
    if len(topology.grouped):
        links["groups"] = topology.groups.tolist()
    if len(topology.limited):
        links |= {"low": _shortest(topology.low), "high": _shortest(topology.high)}
    unusual = {
        "delayed_nodes": topology.delayed_nodes.tolist(),
        "like_tlearn": topology.like_tlearn,
    }
    return {
        "inputs": topology.inputs,
        "functions": topology.functions,
        "outputs": topology.outputs.tolist(),
        **{name: value for name, value in unusual.items() if value},
        "links": links,
    }


def _field(entry: FieldEntry) -> Field:
    table = entry.codes
    codes = Codes.one_hot(table) if isinstance(table, list) else Codes(table) if table else None
    return Field(entry.name, tuple(entry.places), codes, entry.offset, entry.scale)


def _field_fields(field: Field) -> dict[str, Any]:
    fields = {"name": field.name, "places": field.places}
    if not (codes := field.codes):
        return fields | {"offset": field.offset, "scale": field.scale}
    table = (
        codes.labels
        if codes.is_one_hot
        else dict(zip(codes.labels, map(_shortest, codes.vectors), strict=True))
    )
    return fields | {"codes": table}


def _training(entry: TrainingEntry, network: Network) -> TrainingResult:
    ends = np.array(entry.log_sweeps, np.int64)
    validation = np.array(entry.validation_log or [None] * len(ends), float)
    in_order = (np.diff(ends) > 0).all() and entry.log_sweeps[-1:] in ([], [entry.sweeps])
    settings = Settings().changed(**entry.settings)
    has_best = entry.best_weights is not None
    if (
        not in_order
        or not len(ends) == len(entry.error_log) == len(validation)
        or (has_best and np.isnan(validation).all())
        or (settings.measure == "squared" and (np.r_[entry.error_log, validation] < 0).any())
    ):
        raise InputError(_("the logs of the training do not agree with one another."))
    return TrainingResult(
        network,
        entry.sweeps,
        entry.converged,
        settings,
        error_log=np.array(entry.error_log, float),
        log_sweeps=ends,
        validation_log=validation,
        best=None if entry.best_weights is None else network.with_weights(entry.best_weights),
        memory={name: _unpacked(name, text) for name, text in entry.memory.items()},
    )


def _training_fields(training: TrainingResult) -> dict[str, Any]:
    fields = {
        "sweeps": training.sweeps,
        "converged": training.converged,
        "settings": asdict(training.settings),
        "log_sweeps": training.log_sweeps.tolist(),
        "error_log": training.error_log.tolist(),
        "memory": {
            name: base64.b64encode(values.astype("<f4").tobytes()).decode()
            for name, values in training.memory.items()
        },
    }
    if training.best:
        fields["validation_log"] = _shortest(training.validation_log)
        fields["best_weights"] = _shortest(training.best.weights)
    return fields


def _unpacked(name: str, text: str) -> NDArray[np.float32]:
    try:
        values = np.frombuffer(base64.b64decode(text, validate=True), "<f4")
    except ValueError:
        raise InputError(_('"{name}" is damaged.', name=name)) from None
    return finite_array(name, values, ("values",), np.float32)


def _shortest(values: NDArray[Any]) -> list[float | None]:
    """The shortest decimals that give back the same numbers, and null for what is not finite."""
    decimals = values.astype(str).astype(float).astype(object)
    decimals[~np.isfinite(values)] = None
    return list(decimals)
