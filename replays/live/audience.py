"""How many people watch each episode."""


async def audience_sizes(here: dict[str, int]) -> dict[str, int]:
    """The whole site's spectators of these episodes, given this process's.

    Each poll waits for it, so it must be quick and must not fail.
    """
    return here
