"""Reads the JSON that a model answers with."""

import json
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from engine.errors import UnreadableReply
from engine.text import clip, well_formed

Shape = TypeVar("Shape", bound=BaseModel)


def _tidy(value: object) -> object:
    return well_formed(value).strip() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_tidy)]


def parse_reply(model: type[Shape], text: str) -> Shape:
    """Raises `UnreadableReply`, in words that tell the model what to put right."""
    try:
        # Pydantic's own parser would refuse a whole reply for one lone surrogate in its notes.
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableReply(f"the reply is not valid JSON ({clip(str(error), 120)})") from None
    if not isinstance(fields, dict):
        raise UnreadableReply("the reply is not a JSON object")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the reply"
        raise UnreadableReply(clip(well_formed(f"{place}: {first['msg']}"), 200)) from None
