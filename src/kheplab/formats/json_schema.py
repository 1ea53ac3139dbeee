"""What kheplab's own JSON files hold. Any change but a new optional key needs a new VERSION."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

VERSION = 1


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
    objects: list[Annotated[ThingEntry, Field(discriminator="kind")]] = []
    base: str | None = None  # a bit for each cell, row by row, through zlib and Base64
    gaps: str | None = None


class LinksEntry(Entry):
    senders: list[int]
    receivers: list[int]
    weights: list[float]
    delayed: list[bool] | bool = False
    fixed: list[bool] | bool = False
    plastic: list[bool] | bool = False
    parallel: bool = False
    groups: list[int] | int = 0
    low: list[float | None] | None = None  # null for no limit
    high: list[float | None] | None = None


class NetworkEntry(Entry):
    inputs: int
    functions: list[str]
    outputs: list[int]
    links: LinksEntry
    delayed_nodes: list[int] = []
    like_tlearn: bool = False


class FieldEntry(Entry):
    name: str
    places: list[int]
    codes: dict[str, list[float]] | list[str] | None = None  # a list for one unit to each label
    offset: float = 0
    scale: float = 1


class TrainingEntry(Entry):
    sweeps: int = Field(ge=0, le=10**18)
    converged: bool
    settings: dict[str, str | bool | int | float | None]
    log_sweeps: list[Annotated[int, Field(ge=1, le=10**18)]]
    error_log: list[float]
    validation_log: list[float | None] | None = None
    best_weights: list[float] | None = None
    memory: dict[str, str] = {}  # little-endian float32, through Base64


class SourceEntry(Entry):
    data: str | None = None
    validation: str | None = None
    resets: bool | None = None


class ModelEntry(Entry):
    source: SourceEntry | None = None
    inputs: list[FieldEntry] = []
    outputs: list[FieldEntry] = []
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
    mounts: list[tuple[float, float, float]]
    pose: tuple[float, float, float] | None = None
    speeds: tuple[int, int] = (0, 0)
    tail: str = ""


class ControllerEntry(Entry):
    scaling: ScalingEntry
    wheels: Annotated[ProportionalEntry | TwoLevelEntry | OpposedEntry, Field(discriminator="kind")]
    body: BodyEntry | None = None
    activity: list[float] | None = None
    network: NetworkEntry


FORMATS: dict[type[Entry], str] = {
    WorldEntry: "kheplab-world",
    NetworkEntry: "kheplab-network",
    ModelEntry: "kheplab-model",
    ControllerEntry: "kheplab-controller",
}
