"""OwnTracks' JSON: its reports as Kept takes them, and the user's circles as its setWaypoints command."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from domain.geofence import Point
from handlers.inbound.phone import Report
from handlers.triggers.waypoints import Update

Json = dict[str, Any]
RID = "kept-"
NOWHERE = -1_000_000  # a waypoint that is set to an impossible position is deleted


class _Message(BaseModel):
    kind: str = Field(alias="_type")


class _Common(BaseModel):
    acc: float | None = Field(default=None, allow_inf_nan=False)
    tst: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    t: object = None  # what prompted it


class _Location(_Common):
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)


class _Transition(_Common):
    lat: float | None = Field(default=None, ge=-90, le=90)
    lon: float | None = Field(default=None, ge=-180, le=180)
    event: str = ""
    wtst: float = Field(default=0, allow_inf_nan=False)
    rid: str | None = None

    @property
    def circle_key(self) -> int | None:
        """iOS knows a waypoint by its `rid`, and Android by its `tst`."""
        if self.event not in ("enter", "leave"):
            return None
        named = (self.rid or "").removeprefix(RID)
        return int(named) if named != self.rid and named.isdecimal() and len(named) < 20 else int(self.wtst)


def report_in(body: bytes, now: datetime) -> Report | None:
    """None for an empty body or another kind of message, which the app also posts. Raises ValidationError."""
    kind = _Message.model_validate_json(body).kind if body.strip() else ""
    if kind not in ("location", "transition"):
        return None
    told = _Location.model_validate_json(body) if kind == "location" else _Transition.model_validate_json(body)
    return Report(
        point=None if told.lat is None or told.lon is None else Point(told.lat, told.lon),
        accuracy=told.acc,
        at=datetime.fromtimestamp(told.tst, UTC) if told.tst and told.tst < now.timestamp() else now,
        circle_key=told.circle_key if isinstance(told, _Transition) else None,
        is_leaving=isinstance(told, _Transition) and told.event == "leave",
        is_by_hand=told.t == "u",
    )


def commands_for(update: Update) -> list[Json]:
    waypoints = [_waypoint(key, "Kept", Point(NOWHERE, NOWHERE), 0) for key in update.to_remove]
    waypoints += [_waypoint(each.key, each.name, each.centre, each.radius) for each in update.to_add]
    listed = {"_type": "waypoints", "waypoints": waypoints}
    return [{"_type": "cmd", "action": "setWaypoints", "waypoints": listed}] if waypoints else []


def _waypoint(key: int, name: str, centre: Point, radius: int) -> Json:
    name = name.replace(":", " ")  # iOS reads what follows a colon as a beacon's id
    return {"_type": "waypoint", "tst": key, "rid": f"{RID}{key}", "desc": name, "rad": radius, **centre._asdict()}
