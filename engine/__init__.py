"""The games as plain Python. Nothing here imports Django."""
