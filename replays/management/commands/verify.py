from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from engine.replay import check_replay
from engine.replay_files import read_document
from engine.text import counted
from replays.management.base import SiteCommand
from replays.management.files import each_file


class Command(SiteCommand):
    help = "Check replay files against the rules. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a folder")

    def handle(self, **options: Any) -> None:
        each_file(options["files"], _verdict, list, "Checking")


def _verdict(data: bytes) -> str:
    record = check_replay(read_document(data))
    length = counted(len(record.rounds()), record.game.round_word)
    scores = " ".join(f"{score:.2f}" for score in record.table().scores())
    return f"ok: {record.game.title}, seed {record.config.seed}, {length}, scores {scores}"
