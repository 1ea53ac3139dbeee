"""What kheplab's own JSON files hold. A change here needs a new VERSION and a migration."""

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


class NetworkEntry(Entry):
    inputs: int
    functions: list[str]
    outputs: list[int]
    links: LinksEntry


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


class ControllerEntry(Entry):
    scaling: ScalingEntry
    wheels: Annotated[ProportionalEntry | TwoLevelEntry, Field(discriminator="kind")]
    network: NetworkEntry
