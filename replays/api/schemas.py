"""What the API takes and gives."""

from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from engine.clock import DEFAULT_SECONDS
from engine.registry import GAMES
from replays.links import link
from replays.models.episodes import Episode, Visibility
from replays.selectors.library import episode_outcome
from replays.services.matches import MAX_AMOUNT, READING_PACE

DIAL_NAMES = [dial.name for game in GAMES.values() for dial in game.dials]
if TYPE_CHECKING:
    GameName: TypeAlias = str
    DialName: TypeAlias = str
else:
    GameName, DialName = Literal[*GAMES], Literal[*DIAL_NAMES]

Budget = Annotated[Decimal, Field(ge=0, le=MAX_AMOUNT, description="US dollars, for one episode.")]
Clock = Annotated[float, Field(ge=0, le=MAX_AMOUNT, description="Seconds, for one episode.")]


class SeatOut(BaseModel):
    seat: int
    alias: str
    policy: str = Field(description="In an import, only what the file claims.")
    model: str | None
    score: float | None = Field(description="Null until the episode has ended.")


class EpisodeOut(BaseModel):
    id: str
    url: str
    title: str
    game: str
    seed: int
    rounds: int
    dials: dict[str, float]
    status: str = Field(description="queued, running, finished or failed")
    outcome: str = Field(description="live, complete, cut-short or failed")
    cause: str | None = Field(description="Why it was cut short, or failed.")
    steps: int = Field(description="How many events are logged.")
    source: str
    visibility: str
    created_at: datetime
    ended_at: datetime | None
    seats: list[SeatOut]

    @classmethod
    def of(cls, episode: Episode) -> Self:
        aliases = episode.aliases
        return cls(
            id=episode.slug,
            url=link(episode.get_absolute_url()),
            title=episode.heading,
            game=episode.game,
            seed=episode.seed,
            rounds=episode.rounds,
            dials=episode.dials,
            status=episode.status,
            outcome=episode_outcome(episode),
            cause=episode.cause_text or None,
            steps=episode.steps,
            source=episode.source,
            visibility=episode.visibility,
            created_at=episode.created_at,
            ended_at=episode.ended_at,
            seats=[
                SeatOut(
                    seat=seat.index,
                    alias=aliases[seat.index],
                    policy=seat.name,
                    model=seat.version.model if seat.version else None,
                    score=seat.score,
                )
                for seat in episode.seats.all()
            ],
        )


class EpisodesOut(BaseModel):
    episodes: list[EpisodeOut]
    page: int
    next: str | None = Field(description="The address of the next page, if there is one.")


class FindingOut(BaseModel):
    code: str
    seat: int
    steps: list[int]
    text: str


class InsightsOut(BaseModel):
    steps: int = Field(description="How many events were analysed.")
    findings: list[FindingOut]
    summary: list[str]
    report: dict[str, Any] = Field(description="The game's own analysis.")


class MatchIn(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        json_schema_extra={"example": {"game": next(iter(GAMES)), "rounds": 12, "pace": 1}},
    )

    game: GameName
    seats: list[str] = Field(
        [],
        max_length=max(game.seats for game in GAMES.values()),
        description="Bots or your policies (NAME, NAME:3, NAME@MODEL). The rest get a default bot.",
    )
    seed: int | None = Field(None, description="Random by default.")
    rounds: int | None = None
    dials: dict[DialName, float] = Field({}, description=f"Of {', '.join(DIAL_NAMES)}.")
    pace: float = Field(READING_PACE, description="The least seconds between steps.")
    title: str = Field("", max_length=120, pattern=r"^[^\x00-\x1f]*$")
    visibility: Visibility = Visibility.UNLISTED
    budget: Budget | None = None
    clock: Clock = DEFAULT_SECONDS
