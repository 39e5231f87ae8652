"""The reference replays, and the forms in which people have them."""

import gzip
import io
import json
import zipfile
import zlib

from tests.sites import REPLAYS

FILES = sorted(path for path in REPLAYS.rglob("*.json") if ".expected" not in path.name)


def reference(name="babel/mixed-03"):
    return json.loads((REPLAYS / f"{name}.json").read_text())


def encoded(document):
    return json.dumps(document).encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def bundled(data, method=zipfile.ZIP_DEFLATED):
    manifest = encoded({"files": {"replay": "out/replay"}})
    return zipped({"manifest.json": manifest, "log.txt": "hello", "out/replay": data}, method)


def _indented(document):
    return json.dumps(document, indent=2, ensure_ascii=False)


FORMS = {
    "escaped": encoded,
    "gzip": lambda it: gzip.compress(encoded(it)),
    "zlib": lambda it: zlib.compress(encoded(it), 1),
    "bundle": lambda it: bundled(encoded(it)),
    "bundle of zlib": lambda it: bundled(zlib.compress(encoded(it))),
    "crlf and bom": lambda it: _indented(it).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda it: _indented(it).encode("utf-16"),
    "sorted keys": lambda it: json.dumps(it, sort_keys=True).encode(),
    "12.0 for 12": lambda it: encoded(json.loads(encoded(it), parse_int=float)),
    "1 for 1.0": lambda it: encoded(it).replace(b".0,", b",").replace(b".0]", b"]"),
}
