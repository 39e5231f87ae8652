"""The analysis as JSON. Tokens are ids, as in the replay file, and rounds count from 1."""

from dataclasses import asdict
from itertools import groupby

from engine.babel.corpus import Corpus, Reading
from engine.babel.dictionary import Dictionary, dictionary, shared_tokens
from engine.babel.measures import Success, consistency, success, topographic_similarity
from engine.babel.misses import misses
from engine.babel.scenes import FEATURE_WORDS
from engine.events import Json


def report(corpus: Corpus) -> Json:
    dictionaries = [dictionary(corpus, seat) for seat in range(len(corpus.aliases))]
    overall = success(corpus.exchanges())
    rounds = groupby(corpus.exchanges(), key=lambda exchange: exchange[0].round)
    return {
        "success": {**_success(overall), "beats_blind": overall.beats_blind()},
        "rounds": [{"round": index + 1, **_success(success(both))} for index, both in rounds],
        "seats": [_seat(corpus, seat, readings) for seat, readings in enumerate(dictionaries)],
        "shared_tokens": [
            {
                "token": shared.token,
                "clashes": shared.clashes,
                "speakers": {FEATURE_WORDS[f]: seats for f, seats in shared.speakers.items()},
                "steps": corpus.steps(shared.support),
            }
            for shared in shared_tokens(dictionaries)
        ],
        "misses": [asdict(miss) for miss in misses(corpus)],
    }


def _seat(corpus: Corpus, seat: int, readings: Dictionary) -> Json:
    return {
        "seat": seat,
        "as_speaker": _success(success(corpus.exchanges(corpus.spoken[seat]))),
        "as_listener": _success(success(corpus.exchanges(corpus.heard[seat]))),
        "consistency": consistency(readings),
        "topographic_similarity": topographic_similarity(corpus.select(corpus.spoken[seat])),
        "dictionary": [_entry(corpus, reading) for reading in readings.values()],
    }


def _entry(corpus: Corpus, reading: Reading) -> Json:
    return {
        "token": reading.token,
        "glyphs": [script[reading.token] for script in corpus.scripts],
        "meanings": reading.words,
        "support": reading.support.bit_count(),
        "uses": reading.uses.bit_count(),
        "thin": not reading.firm,
        "steps": corpus.steps(reading.support),
    }


def _success(record: Success) -> Json:
    return {
        "successes": record.successes,
        "tries": record.tries,
        "blind_successes": sum(record.blind_chances),
    }
