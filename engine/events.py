"""What every game's events share, and how they map to the replay format's JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any, ClassVar

from pydantic import ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

Json = dict[str, Any]


class Reason(StrEnum):
    COMPLETE = "complete"
    DEADLINE = "deadline"


class Wire:
    """A frozen dataclass that a replay file holds, with its fields in order and in camel case."""

    __slots__ = ()
    __pydantic_config__ = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class Event(Wire):
    __slots__ = ()
    kind: ClassVar[str]

    def written(self) -> tuple[str, ...]:
        """The free text that a seat put in this event, for search."""
        return ()

    def to_json(self, *, keep_absent: bool = False) -> Json:
        fields = adapter(type(self)).dump_python(
            self, mode="json", by_alias=True, exclude_none=not keep_absent
        )
        return {"kind": self.kind, **fields}


class Opening(Event):
    """The first event of a round."""

    __slots__ = ()


class MoveEvent(Event):
    """An event that records a seat's decision, or a part of it."""

    __slots__ = ()
    seat: int
    scripted: bool


class Ending(Event):
    __slots__ = ()
    kind = "end"
    text: Reason


@dataclass(frozen=True, slots=True)
class Start(Event):
    kind = "start"


adapter: Callable[[type], TypeAdapter[Event]] = cache(TypeAdapter)
