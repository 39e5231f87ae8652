"""How many people watch each episode. Each process of a cluster tells the others its own counts."""

import secrets

from django.conf import settings

from replays.live.news import audiences, tell

_this_process = secrets.token_hex(8)


async def audience_sizes(here: dict[str, int]) -> dict[str, int]:
    """The whole site's spectators of these episodes, given this process's. Ask once a second."""
    if settings.CLUSTER and here:
        tell({"process": _this_process, "audience": here})
    others = [counts for process, counts in audiences.items() if process != _this_process]
    return {slug: size + sum(it.get(slug, 0) for it in others) for slug, size in here.items()}
