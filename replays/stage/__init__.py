"""Turns a log into HTML. `panels.py` says what a game adds; `reel.py` is what the site calls."""
