"""What the commands that read replay files share."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import AsyncResult
from pathlib import Path
from typing import TypeVar

import django

from engine.errors import BadInput
from engine.replay_files import read_bounded
from engine.text import counted
from replays.management.terminal import printable, progress_bar

T = TypeVar("T")

BATCH = 16
WORKERS = min(os.cpu_count() or 1, 4)
BATCHES_WORTH_WORKERS = 10  # they take a second to start


def each_file(
    paths: Iterable[Path],
    check: Callable[[bytes], T],
    conclude: Callable[[list[T]], Iterable[str]],
    doing: str,
) -> None:
    """Print a line for each file, or why it is refused. One refusal stops no other file.

    `check` may run in another process. `conclude` runs here, and gives the lines of a batch.
    """
    files = [file for path in paths for file in _files_in(path)]
    if not files:
        raise BadInput("there are no files there")
    batches = [files[start : start + BATCH] for start in range(0, len(files), BATCH)]
    refused = 0
    with progress_bar() as progress:
        task = progress.add_task(doing, total=len(files))
        results = _mapped(partial(_check_batch, check), batches)
        for names, checked in zip(batches, results, strict=True):
            lines = iter(conclude([it for it in checked if not isinstance(it, BadInput)]))
            for name, result in zip(names, checked, strict=True):
                if isinstance(result, BadInput):
                    refused += 1
                    print(printable(f"{name}: {result}"), file=sys.stderr)
                else:
                    print(printable(f"{name}: {next(lines)}"), flush=True)
            progress.advance(task, len(names))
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


def _check_batch(check: Callable[[bytes], T], names: Sequence[str]) -> list[T | BadInput]:
    results: list[T | BadInput] = []
    for name in names:
        try:
            with Path(name).open("rb") as file:
                results.append(check(read_bounded(file)))
        except OSError as error:
            results.append(BadInput(error.strerror))
        except BadInput as error:
            results.append(BadInput(str(error)))  # without its traceback, which holds the file
    return results


def _mapped(work: Callable[[list[str]], T], batches: Sequence[list[str]]) -> Iterator[T]:
    """As `map`, on every core. Workers stay only a little ahead, so memory stays flat."""
    if WORKERS == 1 or len(batches) < BATCHES_WORTH_WORKERS:
        yield from map(work, batches)
        return
    with multiprocessing.get_context("spawn").Pool(WORKERS, _start_worker) as pool:
        ahead: deque[AsyncResult[T]] = deque()
        for batch in batches:
            ahead.append(pool.apply_async(work, [batch]))
            if len(ahead) > 2 * WORKERS:
                yield ahead.popleft().get()
        yield from (result.get() for result in ahead)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends its workers itself
    django.setup()
