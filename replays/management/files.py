"""What the commands that read replay files share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from engine.errors import BadInput
from engine.replay_files import read_bounded
from engine.text import counted
from replays.management.terminal import printable, progress_bar


def each_file(paths: Iterable[Path], work: Callable[[bytes], str], doing: str) -> None:
    """Print what `work` says of each file, or why it refused. One refusal stops no other file."""
    files = [file for path in paths for file in _files_in(path)]
    if not files:
        raise BadInput("there are no files there")
    refused = 0
    with progress_bar() as progress:
        for name in progress.track(files, description=doing):
            try:
                with Path(name).open("rb") as file:
                    outcome = work(read_bounded(file))
            except (BadInput, OSError) as error:
                refused += 1
                reason = error.strerror if isinstance(error, OSError) else error
                print(printable(f"{name}: {reason}"), file=sys.stderr)
            else:
                print(printable(f"{name}: {outcome}"))
    if refused:
        total = counted(len(files), "file")
        sys.exit(f"error: refused {refused:,} of {total}" if len(files) > 1 else 1)


def _files_in(path: Path) -> Iterator[str]:
    """The path itself, or all below a folder but what is hidden."""
    if not path.is_dir():
        yield str(path)
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (str(file) for file in files if file.is_file())
    yield from (error.filename for error in unreadable)  # opening these gives each its refusal
