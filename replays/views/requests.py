"""What the views share in reading a request and refusing one."""

from django.http import HttpRequest, QueryDict
from django.views.decorators.http import require_http_methods

from engine.errors import BadInput
from engine.game import Game
from engine.registry import GAMES
from replays.rate_limits import TooOften
from replays.selectors.episodes import NotEnded

STATUSES: dict[type[BadInput], int] = {NotEnded: 409, TooOften: 429}

form_methods = require_http_methods(["GET", "HEAD", "POST"])


def number_in(query: QueryDict, name: str, most: int = 10**9) -> int | None:
    """The nearest whole number from 0 to `most`, or None if the query gives no number."""
    try:
        return int(min(max(float(query.get(name, "")), 0), most))
    except ValueError:
        return None


def game_in(query: QueryDict) -> Game:
    """The game that the query names, or else the first."""
    return GAMES.get(query.get("game", "")) or next(iter(GAMES.values()))


def wants_estimate(request: HttpRequest) -> bool:
    """While a form is being filled in, htmx posts it to ask what it would cost."""
    return request.headers.get("HX-Target") == "estimate"


def refusal_status(error: BadInput) -> int:
    return STATUSES.get(type(error), 400)
