"""From a file's bytes to its JSON document, however it was packed or saved again."""

import gzip
import json
import math
import re
import zlib
from io import BytesIO
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from engine.errors import BadReplay
from engine.text import well_formed

MB = 2**20
MAX_REPLAY_BYTES = 5 * MB
MAX_BUNDLE_BYTES = 16 * MB  # a bundle also holds logs, which are never unpacked
MAX_LAYERS = 3
MAX_DEPTH = 64
MAX_VALUES = 200_000

GZIP, ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
MANIFEST = "manifest.json"

CUT_OFF = "the file is cut off before its end; download it again"
TOO_DEEP = f"the file is nested more than {MAX_DEPTH} levels deep"
HUGE_NUMBER = "the file holds NaN or a number too large to keep"

SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
UNFINISHED_VALUE = re.compile(r"[\w.+-]{0,10}\s*")


def read_bounded(file: IO[bytes]) -> bytes:
    """All of a file that may hold a replay, or enough of a larger one to refuse it."""
    return file.read(MAX_BUNDLE_BYTES + 1)


def read_document(data: bytes) -> Any:
    """Unpack and parse a file, or raise `BadReplay`. The result can be written as strict JSON."""
    for _ in range(MAX_LAYERS + 1):
        if not data.startswith((GZIP, *ZLIB, *ZIP)):
            return _parsed(_within_limit(data))
        data = _unpacked(data)
    raise BadReplay(f"the file is packed more than {MAX_LAYERS} times over")


def _within_limit(data: bytes) -> bytes:
    if len(data) > MAX_REPLAY_BYTES:
        raise BadReplay(f"a replay can be at most {MAX_REPLAY_BYTES // MB} MB unpacked")
    return data


def _unpacked(data: bytes) -> bytes:
    if len(data) > MAX_BUNDLE_BYTES:
        raise BadReplay(f"a packed file can be at most {MAX_BUNDLE_BYTES // MB} MB")
    if data.startswith(ZIP):
        return _from_bundle(data)
    try:
        if data.startswith(GZIP):
            return _within_limit(gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_REPLAY_BYTES + 1))
        stream = zlib.decompressobj()
        unpacked = _within_limit(stream.decompress(data, MAX_REPLAY_BYTES + 1))
    except EOFError:
        raise BadReplay(CUT_OFF) from None
    except (gzip.BadGzipFile, zlib.error):
        raise BadReplay("the file is compressed, but its data is damaged") from None
    if not stream.eof:
        raise BadReplay(CUT_OFF)
    return unpacked


def _from_bundle(data: bytes) -> bytes:
    try:
        with ZipFile(BytesIO(data)) as bundle:
            if MANIFEST not in bundle.namelist():
                raise BadReplay(
                    f"this zip has no {MANIFEST}, so it is not an episode bundle; "
                    "if it holds replays, unzip it first"
                )
            return _member(bundle, _replay_name(bundle))
    except BadReplay:
        raise
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError):
        raise BadReplay("this zip is cut off, damaged or locked with a password") from None


def _replay_name(bundle: ZipFile) -> str:
    try:
        manifest = _parsed(_member(bundle, MANIFEST))
    except BadReplay as error:
        raise BadReplay(f"{MANIFEST}: {error}") from None
    match manifest:
        case {"files": {"replay": str(name)}} if name in bundle.namelist():
            return name
        case {"files": {"replay": str(name)}}:
            raise BadReplay(f"the bundle lacks {name!r:.60}, which its {MANIFEST} names")
    raise BadReplay(f"the bundle's {MANIFEST} names no replay under files.replay")


def _member(bundle: ZipFile, name: str) -> bytes:
    # zipfile unpacks its other methods with no bound on memory.
    if bundle.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadReplay("the bundle must be compressed with deflate, as an ordinary zip is")
    with bundle.open(name) as member:
        return _within_limit(member.read(MAX_REPLAY_BYTES + 1))


def _parsed(data: bytes) -> Any:
    text = data.decode(json.detect_encoding(data), "replace").rstrip()
    if not text:
        raise BadReplay("the file is empty")
    try:
        document = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        raise BadReplay(_syntax_problem(error)) from None
    except ValueError:
        raise BadReplay(HUGE_NUMBER) from None
    except RecursionError:
        raise BadReplay(TOO_DEEP) from None
    _check_size(document)
    if SURROGATE_ESCAPE.search(text):
        return json.loads(well_formed(json.dumps(document, ensure_ascii=False)))
    return document


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _syntax_problem(error: json.JSONDecodeError) -> str:
    ran_out = error.msg.startswith("Unterminated") or (
        UNFINISHED_VALUE.fullmatch(error.doc, error.pos) and error.msg != "Extra data"
    )
    if ran_out and error.doc.lstrip().startswith("{"):
        return CUT_OFF
    return f"the file is not JSON (see line {error.lineno}, column {error.colno})"


def _check_size(document: Any) -> None:
    values, level = 0, [document]
    for _ in range(MAX_DEPTH + 1):
        inner: list[Any] = []
        for value in level:
            if type(value) is dict:
                inner += value.values()
            elif type(value) is list:
                inner += value
        if not inner:
            return
        values, level = values + len(inner), inner
        if values > MAX_VALUES:
            raise BadReplay(f"a replay can hold at most {MAX_VALUES:,} values")
    raise BadReplay(TOO_DEEP)
