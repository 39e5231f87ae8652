"""Keeps the rows that search, filters and pooled tables read. All of them can be rebuilt."""

from typing import Any

from engine.analysis import Analyst
from replays.models.episodes import Episode


def episode_index(episode: Episode, analyst: Analyst[Any] | None) -> None:
    """Index a new or newly finished episode. `analyst` has followed all of a finished one."""
