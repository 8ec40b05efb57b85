"""From an event's JSON to the event, whichever release wrote it."""

from typing import Any

import msgspec

from rirl.human.events import Event, Teach

DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
FAMILIES = {"grid": "grid", "garden": "grid", "search": "search", "bandit": "bandit"}
"""Of the worlds that were logged before a world named its family."""


def decode_event(body: str | bytes) -> Event:
    try:
        event = DECODER.decode(body)
    except msgspec.ValidationError:
        event = msgspec.convert(with_types(msgspec.json.decode(body)), Event)
    if isinstance(event, Teach) and event.world.key in FAMILIES and not event.world.plugin:
        world = msgspec.structs.replace(event.world, family=FAMILIES[event.world.key])
        return msgspec.structs.replace(event, world=world)
    return event


def with_types(event: Any) -> Any:
    """Before 0.4.0, a plan or an offer did not say its `type`. Its fields show it."""
    for key, value in event.items() if isinstance(event, dict) else ():
        if key in ("offer", "before", "after", "plan") and isinstance(value, dict):
            plans = value.get("plans")
            plan = plans[0] if isinstance(plans, list) and plans else value
            filled = (x for x in ("tape", "walk") if isinstance(plan, dict) and plan.get(x))
            value.setdefault("type", next(filled, "bare"))
    return event
