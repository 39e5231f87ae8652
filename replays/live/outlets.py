"""Where a broadcast writes its frames. Writing never waits, so no reader delays another."""

# An ASGI extension of ours: `scope["extensions"][SEND_NOW]["send"](frames)` writes at once.
SEND_NOW = "babelsite.send_now"

Frames = tuple[str, ...]
