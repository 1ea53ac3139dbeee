"""The network lab's desk: a project, its weights, and the lines of Python that led to them."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from kheplab import defaults
from kheplab.desk.base import Desk
from kheplab.desk.history import History
from kheplab.desk.importing import furnish_with_example, keep_test_set
from kheplab.desk.project import Material, other_sets
from kheplab.desk.project_editor import ProjectEditor
from kheplab.desk.watch import SLOW_FRAMES, Watch
from kheplab.desk.workspace import Workspace
from kheplab.errors import InputError
from kheplab.formats.files import file_error
from kheplab.formats.json_networks import load_model
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.formats.tlearn.lists import units
from kheplab.formats.tlearn.results import read_weights
from kheplab.i18n import _
from kheplab.lab.inspection import Inspection
from kheplab.lab.sources import is_table, patterns_for, split
from kheplab.network.analysis import lesion
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.settings import DEFAULTS, Settings
from kheplab.network.training import train
from kheplab.network.workings import backprop_step

WEIGHTS_FILE = "weights.json"
WORK_A_FRAME = 25_000_000  # links × sweeps, at most: a frame of work for a slow computer
FIRST_SETTINGS = {"rate": defaults.TRAINING_RATE, "log_every": 0}  # 0 stands for None
MOST_LINES = 200  # of code; past that a script loads the weights


class Stage(NamedTuple):
    training: TrainingResult
    code: tuple[str, ...] | None  # None if no script can repeat it
    code_for: str  # the fingerprint of the project that the code was for


class NetworkDesk(Desk[NetworkDeskEntry]):
    LAB, FIRST_NAME, STATE = "network-lab", "xor", NetworkDeskEntry

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        state, saved = self.state, None
        self.project = ProjectEditor(self.folder, state, self.mark_used)
        if (path := self.file(WEIGHTS_FILE)).exists():
            code = None if state.code is None else tuple(state.code)
            saved = Stage(load_model(path).training, code, state.code_for)
        self.stages: History[Stage | None] = History(saved)
        self.test_set = ""  # the training patterns
        self.nodes = ""  # to probe and to analyse, as typed; by default the selected ones
        self.probes = False  # whether the test shows those nodes, and not the outputs
        self.figure, self.across, self.up = "clusters", 1, 2  # of the analysis
        self._pattern = 0

    @classmethod
    def furnish(cls, folder: Path) -> None:
        furnish_with_example(cls.FIRST_NAME, NetworkDeskEntry(), folder)

    async def settled(self) -> None:
        await self.project.settled()

    @property
    def is_ready(self) -> bool:
        return self.project.reading.material is not None

    @property
    def stage(self) -> Stage:
        """Weights for another `.cf` wait unseen, as an edit to it may well be taken back."""
        material, stage = self.project.material, self.stages.now
        if stage and stage.training.network.topology == material.configuration.topology:
            return stage
        return self._first_stage()

    @property
    def model(self) -> Model:
        return _model(self.stage.training, self.project.material)

    @property
    def shown_training(self) -> TrainingResult:
        """That in progress, if there is one."""
        return (self.watch and self.watch.latest) or self.stage.training

    @property
    def pattern(self) -> int:
        """The position of the one that is being stepped through."""
        return min(self._pattern, len(self.project.material.patterns) - 1)

    @pattern.setter
    def pattern(self, position: int) -> None:
        self._pattern = position

    @property
    def axes(self) -> tuple[int, int]:
        """The principal components to draw."""
        return (self.across, self.up) if self.figure == "components" else (1, 2)

    def setting(self, name: str) -> Any:
        return (asdict(DEFAULTS) | FIRST_SETTINGS | self.state.settings)[name]

    # Changing the weights

    async def train(self, resume: bool = False) -> None:
        await self.settled()
        material, sweeps, settings = self.project.material, self.state.sweeps, self._settings()
        if not material.patterns.has_targets:
            raise InputError(_("These patterns have no targets, so there is nothing to learn."))
        start = self.stage if resume else self._first_stage()
        topology, patterns, validation = material.configuration.topology, material.patterns, None
        lines, sets = [], "patterns"
        if share := self.state.validation / 100:
            patterns, validation = split(patterns, share, topology.recurrent)
            lines = [f"training, held_out = kl.split(patterns, {share!r}, {topology.recurrent})"]
            sets = "training, validation=held_out"
        watch: Watch[TrainingResult] = Watch(self.state.slow_motion, start.training.sweeps + sweeps)
        training = partial(
            train,
            replace(start.training, settings=settings),
            patterns,
            sweeps=sweeps,
            validation=validation,
            checkpoint=watch.checkpoint,
            checkpoint_every=1 + min(sweeps // SLOW_FRAMES, WORK_A_FRAME // (topology.links + 100)),
            progress=watch.progress,
        )
        result = await self.watched(watch, training)
        named = {"sweeps": result.sweeps - start.training.sweeps} | {
            name: value
            for name, value in asdict(settings).items()
            if name in ("rate", "momentum") or value != getattr(start.training.settings, name)
        }
        lines.append(f"result = kl.train(result, {sets}, {keywords(named)})")
        self._advance(start, material, result, *lines)

    def forget(self) -> None:
        """Back to the first weights that the seed gives."""
        self.check_idle()
        self.stages.push(None)

    def set_weight(self, sender: int, receiver: int, weight: float) -> None:
        network = self.model.network.with_weight(sender, receiver, weight)
        self._change(network, f"result.network.with_weight({sender}, {receiver}, {weight!r})")

    def lesion(self, **parts: Any) -> None:
        """`parts` are those of `kheplab.lesion`."""
        parts = {name: part for name, part in parts.items() if part}
        if not parts:
            raise InputError(_("Name some nodes or links, or give a share, to say what to cut."))
        if parts.keys() & {"node_share", "link_share"}:
            parts["seed"] = self.state.seed + len(self.stage.code or ())  # each cut draws anew
        self._change(
            lesion(self.model.network, **parts), f"kl.lesion(result.network, {keywords(parts)})"
        )

    def step_options(self) -> dict[str, Any]:
        return {"rate": self.setting("rate"), "loss": self.setting("loss")}

    async def take_step(self, position: int) -> None:
        await self.settled()
        network, patterns, options = (
            self.model.network,
            self.project.material.patterns,
            self.step_options(),
        )
        step = await asyncio.to_thread(backprop_step, network, patterns, position, **options)
        call = f"kl.backprop_step(result.network, patterns, {position}, {keywords(options)})"
        self._change(step.network, f"{call}.network")

    async def load_weights(self, files: Mapping[str, bytes]) -> None:
        """From a `.wts` file or a `.json` one; from the last by name, if there are several."""
        self.check_idle()
        material, name = self.project.material, max(files, key=lambda name: (len(name), name))
        with self.workspace.staged(files) as folder:
            training = await asyncio.to_thread(_read_training, folder / name, material)
        self.stages.push(Stage(training, None, ""))

    # Testing

    async def add_test_set(self, files: Mapping[str, bytes]) -> None:
        wanted = is_table if self.project.is_table else lambda name: name.lower().endswith(".data")
        if not (names := [*filter(wanted, files)]):
            suffixes = ".csv" if self.project.is_table else ".data, .teach"
            raise InputError(_("the name must end in one of: {ends}", ends=suffixes))
        with self.workspace.staged(files) as folder:
            await asyncio.to_thread(patterns_for, self.model, folder / names[0])
            self.test_set = keep_test_set(folder / names[0], self.folder)

    def subject(self) -> tuple[Model, Material, Path | None, str]:
        """What `inspect` takes."""
        return self.model, self.project.material, self.test_path(), self.nodes

    def test_path(self) -> Path | None:
        return other_sets(self.folder).get(self.test_set) if self.test_set else None

    # Saving

    def snapshot(self) -> dict[str, Any]:
        stage, state = self.stages.now, self.state
        state.code = None if not stage or stage.code is None else [*stage.code]
        state.code_for = stage.code_for if stage else ""
        return {WEIGHTS_FILE: stage.training if stage else None, **super().snapshot()}

    def _settings(self) -> Settings:
        named = {name: self.setting(name) for name in ("rate", *self.state.settings)}
        named["copies"] = max(self.setting("copies"), 2) if named.get("rule") == "bptt" else 1
        named["log_every"] = named.get("log_every") or None
        named["seed"] = None if self.setting("order") == "sequential" else self.state.seed
        return DEFAULTS.changed(**named)

    def _first_stage(self) -> Stage:
        return _first_stage(self.project.material, self.state.seed, self.state.bias_offset)

    def _change(self, network: Network, code: str) -> None:
        self.check_idle()
        stage, line = self.stage, f"result = result.with_network({code})"
        self._advance(stage, self.project.material, stage.training.with_network(network), line)

    def _advance(
        self, start: Stage, material: Material, training: TrainingResult, *lines: str
    ) -> None:
        code = None
        if start.code and start.code_for == material.fingerprint and len(start.code) < MOST_LINES:
            code = (*start.code, *lines)
        self.stages.push(Stage(training, code, material.fingerprint))


def inspect(
    model: Model, material: Material, data: Path | None, nodes: str, axes: tuple[int, int] = (1, 2)
) -> Inspection:
    patterns = patterns_for(model, data) if data else material.patterns
    return Inspection(model, patterns, chosen_nodes(model, material, nodes), axes=axes)


def chosen_nodes(model: Model, material: Material, nodes: str) -> Sequence[int]:
    return units(model.network, nodes) if nodes.strip() else material.configuration.selected


@lru_cache(maxsize=4)  # a picture is drawn anew only for a new object
def _first_stage(material: Material, seed: int, bias_offset: float) -> Stage:
    options = {"seed": seed} | ({"bias_offset": bias_offset} if bias_offset else {})
    line = f"result = kl.TrainingResult(project.network({keywords(options)}))"
    return Stage(TrainingResult(material.network(seed, bias_offset)), (line,), material.fingerprint)


@lru_cache(maxsize=4)
def _model(training: TrainingResult, material: Material) -> Model:
    return Model(training, material.fields)


def _read_training(path: Path, material: Material) -> TrainingResult:
    topology = material.configuration.topology
    if path.suffix.lower() != ".json":
        return TrainingResult(*read_weights(path, topology))
    training = load_model(path).training
    if training.network.topology != topology:
        raise file_error(path, _("the saved network is not this one."))
    return training


def keywords(named: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in named.items())
