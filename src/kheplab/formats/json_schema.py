"""What kheplab's own JSON files hold. Any change but a new optional key needs a new VERSION."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from kheplab import defaults

VERSION = 1

# A fault for each of a million items would fill the memory.
type Items[Item] = Annotated[list[Item], Field(fail_fast=True)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class BrickEntry(Entry):
    kind: Literal["brick"]
    x: float
    y: float
    degrees: float = 0


class CorkEntry(Entry):
    kind: Literal["cork"]
    x: float
    y: float


class LampEntry(Entry):
    kind: Literal["lamp"]
    x: float
    y: float
    lit: bool = True


class WallEntry(Entry):
    kind: Literal["wall"]
    x1: float
    y1: float
    x2: float
    y2: float
    thickness: float = 20
    rounded: bool = False


class UnknownEntry(Entry):
    kind: Literal["unknown"]
    code: int
    x: float
    y: float
    degrees: float


ThingEntry = BrickEntry | CorkEntry | LampEntry | WallEntry | UnknownEntry


class WorldEntry(Entry):
    name: str = ""
    width: float = 1000
    height: float = 1000
    shadows: bool = True
    start_area: tuple[float, float, float, float] | None = None
    objects: Items[Annotated[ThingEntry, Field(discriminator="kind")]] = []
    base: str | None = None  # a bit for each cell, row by row, through zlib and Base64
    gaps: str | None = None


class LinksEntry(Entry):
    senders: Items[int]
    receivers: Items[int]
    weights: Items[float]
    delayed: Items[bool] | bool = False
    fixed: Items[bool] | bool = False
    plastic: Items[bool] | bool = False
    parallel: bool = False
    groups: Items[int] | int = 0
    low: Items[float | None] | None = None  # null for no limit
    high: Items[float | None] | None = None


class NetworkEntry(Entry):
    inputs: int
    functions: Items[str]
    outputs: Items[int]
    links: LinksEntry
    delayed_nodes: Items[int] = []
    like_tlearn: bool = False


class FieldEntry(Entry):
    name: str
    places: Items[int]
    codes: dict[str, Items[float]] | Items[str] | None = None  # a list for one unit to each label
    offset: float = 0
    scale: float = 1


class TrainingEntry(Entry):
    sweeps: int = Field(ge=0, le=10**18)
    converged: bool
    settings: dict[str, str | bool | int | float | None]
    log_sweeps: Items[Annotated[int, Field(ge=1, le=10**18)]]
    error_log: Items[float]
    validation_log: Items[float | None] | None = None
    best_weights: Items[float] | None = None
    memory: dict[str, str] = {}  # little-endian float32, through Base64


class SourceEntry(Entry):
    data: str | None = None
    validation: str | None = None
    resets: bool | None = None


class ModelEntry(Entry):
    source: SourceEntry | None = None
    inputs: Items[FieldEntry] = []
    outputs: Items[FieldEntry] = []
    network: NetworkEntry
    training: TrainingEntry


class ScalingEntry(Entry):
    proximity: float
    light: float


class ProportionalEntry(Entry):
    kind: Literal["proportional"]
    gain: float
    centre: float


class TwoLevelEntry(Entry):
    kind: Literal["two-level"]
    threshold: float
    speed: int


class OpposedEntry(Entry):
    kind: Literal["opposed"]


class BodyEntry(Entry):
    mounts: Items[tuple[float, float, float]]
    pose: tuple[float, float, float] | None = None
    speeds: tuple[int, int] = (0, 0)
    tail: str = ""


class ControllerEntry(Entry):
    scaling: ScalingEntry
    wheels: Annotated[ProportionalEntry | TwoLevelEntry | OpposedEntry, Field(discriminator="kind")]
    body: BodyEntry | None = None
    activity: Items[float] | None = None
    network: NetworkEntry


class EvolveEntry(Entry):
    """What is None is left to the task."""

    model_config = ConfigDict(strict=True)

    task: str = "explore-v1"
    worlds: Items[str] | None = None
    test_worlds: Items[str] | None = None
    worlds_at_once: int | None = None
    runs: int | None = None
    steps: int | None = None
    contact: str | None = None
    fitness: str | None = None
    traced: bool = False
    start: str | None = None
    hidden: int | None = None
    memory: str | None = None
    symmetric: bool | None = None
    limit: float | None = None
    optimiser: str = defaults.OPTIMISER
    population: int = defaults.POPULATION
    sigma: float | None = None
    generations: int = defaults.GENERATIONS


class EvolutionEntry(Entry):
    """A checkpoint."""

    seed: int
    settings: EvolveEntry
    fingerprint: str
    best: Items[float]  # the last generation's, to check a replay against
    fitness: str  # of every member of every generation: little-endian float64, through Base64


class RunEntry(Entry):
    """One run of a study."""

    seed: int
    seconds: float
    machine: dict[str, str]
    error: str | None
    network: str | None
    measures: dict[str, dict[str, float]]


class DeskEntry(Entry):
    """What a desk of the workbench remembers, besides the files in its folder."""

    guide: int = 0  # the tip that is shown; -1 for none
    tab: str = ""


class TeachingEntry(Entry):
    seed: int = defaults.CLASSIC_SEED
    hidden: int = defaults.HIDDEN
    rate: float = defaults.RATE
    momentum: float = defaults.MOMENTUM
    tolerance: float = defaults.TOLERANCE
    two_level: bool = False


class EvolvingEntry(Entry):
    task: str = "explore-v1"
    optimiser: str = defaults.OPTIMISER
    from_driver: bool = False
    memory: str = ""  # the task's own
    seed: int = 1
    generations: int = 150


class EvolvedEntry(Entry):
    options: EvolvingEntry
    best: Items[float]  # of each generation
    median: Items[float]
    is_champion: bool


class RobotDeskEntry(DeskEntry):
    world: str | None = "clutter"  # a built-in name; null for the desk's own file
    driver: str = "classic"
    poses: Items[tuple[float, float, float]] = []
    seed: int = Field(default=18, ge=0)  # a start in the middle, which soon leads to trouble
    noise: bool = True
    pace: int = Field(default=60, ge=0)  # steps a second; 0 is flat out
    pauses_when_stuck: bool = True
    teaching: TeachingEntry = Field(default_factory=TeachingEntry)  # for the next training
    evolving: EvolvingEntry = Field(default_factory=EvolvingEntry)
    evolved: EvolvedEntry | None = None
    taught_with: TeachingEntry = Field(default_factory=TeachingEntry)


class NetworkDeskEntry(DeskEntry):
    sweeps: int = 20_000
    seed: int = 1
    bias_offset: float = 0
    settings: dict[str, str | bool | int | float | None] = {}
    validation: float = 0  # per cent of the patterns
    resets: bool = True
    slow_motion: bool = True
    targets: Items[str] = []  # columns of a table
    classes: Items[str] = []
    ignore: Items[str] = []
    code: Items[str] | None = None  # that led to the weights; shown, and never run
    code_for: str = ""  # a hash of the project as it was then
    pixels: str = Field(default="010110010010010", pattern="^[01]{15}$")


FORMATS: dict[type[Entry], str] = {
    WorldEntry: "kheplab-world",
    NetworkEntry: "kheplab-network",
    ModelEntry: "kheplab-model",
    ControllerEntry: "kheplab-controller",
    EvolutionEntry: "kheplab-evolution",
    RunEntry: "kheplab-run",
    RobotDeskEntry: "kheplab-robot-desk",
    NetworkDeskEntry: "kheplab-network-desk",
}
