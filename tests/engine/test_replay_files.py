import gzip
import json
import random
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import pytest

from engine.errors import BadReplay
from engine.replay import check_replay
from engine.replay_files import MAX_REPLAY_BYTES, MB, read_document
from tests.replay_forms import FILES, FORMS, bundled, encoded, reference, zipped

GOOD = encoded(reference())


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_reference_file_holds(path):
    document = read_document(path.read_bytes())
    assert len(check_replay(document).events) == len(document["events"])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["babel/mixed-03", "garble/mixed-03"])
def test_every_form_reads_as_the_same_episode(name, form):
    document = reference(name)
    assert check_replay(read_document(FORMS[form](document))) == check_replay(document)


def test_broken_characters_become_replacement_characters():
    assert read_document(b'["a\\ud83d", "\xe2\x9a", "\\ud83d\\ude00"]') == ["a�", "�", "😀"]


REFUSALS = [
    (b"", "the file is empty"),
    (b"\xef\xbb\xbf \r\n", "the file is empty"),
    (b"hello", "not JSON"),
    (b"<html>Sign in</html>", "not JSON"),
    (b'{"a": 1,\n  "b" 2}', r"not JSON \(see line 2, column 7\)"),
    (GOOD + GOOD, "not JSON"),
    (gzip.compress(GOOD)[:-30], "cut off"),
    (zlib.compress(GOOD)[:-30], "cut off"),
    (bundled(GOOD)[:-30], "zip is cut off"),
    (b"\x78\x9c\xff\xff\xff", "damaged"),
    (zipped({"replay": GOOD}), "no manifest.json"),
    (zipped({"manifest.json": "{}"}), "names no replay"),
    (zipped({"manifest.json": "?"}), "manifest.json: the file is not JSON"),
    (zipped({"manifest.json": '{"files": {"replay": "x"}}'}), "lacks 'x'"),
    (bundled(GOOD, zipfile.ZIP_BZIP2), "deflate"),
    (gzip.compress(zlib.compress(gzip.compress(zlib.compress(GOOD)))), "more than 3 times"),
    (b"[NaN]", "NaN"),
    (b"[1e999]", "too large"),
    (b"9" * 5000, "too large"),
    (b"[" * 70 + b"]" * 70, "nested"),
    (b"[" * MB, "nested"),
    (b"[" + b"0," * 200_000 + b"0]", "at most 200,000 values"),
]


@pytest.mark.parametrize(("data", "message"), REFUSALS, ids=[it[1] for it in REFUSALS])
def test_each_kind_of_bad_file_has_its_message(data, message):
    with pytest.raises(BadReplay, match=message):
        read_document(data)


def test_a_file_cut_anywhere_is_called_cut_off():
    data = encoded(reference("babel/mixed-07") | {"extra": [-1.5e-7, None, "⚓😀"]})
    for length in range(1, len(data)):
        with pytest.raises(BadReplay, match="cut off"):
            read_document(data[:length])


def test_the_largest_replay_is_read():
    assert read_document(gzip.compress(GOOD.ljust(MAX_REPLAY_BYTES))) == reference()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress, bundled])
def test_a_larger_one_is_refused_without_being_unpacked(pack):
    data = pack(GOOD.ljust(40 * MB))
    tracemalloc.start()
    try:
        with pytest.raises(BadReplay, match="at most 5 MB"):
            read_document(data)
        assert tracemalloc.get_traced_memory()[1] < 20 * MB
    finally:
        tracemalloc.stop()


def test_the_first_disagreement_is_told_in_words():
    document = reference()
    step, miss = next(it for it in enumerate(document["events"]) if it[1].get("correct") is False)
    miss["correct"] = True
    letter = "ABCD"[miss["pick"]]
    words = f"event {step}: the file says this pick was correct, but {letter} is not the target"
    with pytest.raises(BadReplay, match=words):
        check_replay(document)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it.update(protocol="chess.replay.v1"), "another game"),
        (lambda it: it.update(protocol="babel.replay.v2"), "unknown protocol"),
        (lambda it: it.pop("protocol"), "not a replay"),
        (lambda it: it["events"].pop(), "no ending"),
        (lambda it: it["events"].pop(3), "event 3: "),
        (lambda it: it["events"].append({"kind": "start"}), "goes on after"),
        (lambda it: it["events"][1].update(round=False), "round is false"),
        (lambda it: it["events"][2].update(tokens=[True]), "tokens.0 is true"),
        (lambda it: it["results"]["scores"].__setitem__(0, 0.123), "results.scores.0 is 0.123"),
        (lambda it: it["config"].update(seed=5), "the rules give"),
    ],
)
def test_a_file_that_is_not_what_the_rules_give_is_refused(change, message):
    change(document := reference())
    with pytest.raises(BadReplay, match=message):
        check_replay(document)


@pytest.mark.parametrize("form", FORMS)
def test_damaged_bytes_are_read_or_refused(form):
    rng, data = random.Random(form), FORMS[form](reference("babel/mixed-07"))
    for _ in range(300):
        damaged = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
        with suppress(BadReplay):
            document = read_document(bytes(damaged))
            assert json.loads(json.dumps(document, ensure_ascii=False).encode()) == document
            check_replay(document)
