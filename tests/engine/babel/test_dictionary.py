from itertools import permutations

import pytest

from engine.babel.corpus import Corpus
from engine.babel.dictionary import dictionary, shared_tokens
from engine.babel.events import Speak
from engine.babel.scenes import FEATURES
from tests.engine.babel.episodes import analysed, played, staged


def dictionaries(corpus):
    return [dictionary(corpus, seat) for seat in range(4)]


def meanings_allowed(utterances):
    """By brute force: each token's meanings under every word order that fits the messages."""
    allowed = {}
    for order in permutations(range(3)):
        code = {
            (token, FEATURES[said.target][attribute])
            for said in utterances
            for token, attribute in zip(said.tokens, order, strict=True)
        }
        if len(code) == len({token for token, _ in code}) == len({feature for _, feature in code}):
            for token, feature in code:
                allowed.setdefault(token, set()).add(feature)
    return allowed


@pytest.mark.parametrize("seed", range(10))
def test_a_baselines_code_is_recovered_as_soon_as_the_evidence_allows(seed):
    for rounds in (2, 3, 7, 9, 14):
        corpus = analysed(played(["baseline"] * 4, seed, rounds)).corpus
        for seat, readings in enumerate(dictionaries(corpus)):
            meanings = {token: set(reading.features) for token, reading in readings.items()}
            assert meanings == meanings_allowed(corpus.select(corpus.spoken[seat]))


def test_baselines_end_with_the_true_code_and_no_clash():
    every = dictionaries(analysed(played(["baseline"] * 4, rounds=60)).corpus)
    for readings in every:
        assert {t: r.features for t, r in readings.items()} == {t: (t,) for t in range(12)}
    assert [shared.clashes for shared in shared_tokens(every)] == [False] * 12


def test_thin_evidence_is_said_to_be_thin():
    first = (0, 1, [1, 2, 3], "1 red star")
    assert dictionary(staged(first).corpus, 0)[1].gloss == "?"
    corpus = staged(
        first, (0, 2, [1, 2, 4], "2 red stars"), (0, 3, [1, 5, 6], "3 blue stars")
    ).corpus
    readings = dictionary(corpus, 0)
    assert [readings[token].gloss for token in (1, 2, 4)] == ["star", "red", "2?"]
    assert corpus.steps(readings[2].support) == (2, 5)


def test_one_slip_does_not_unseat_a_meaning():
    targets = ["1 red star", "2 blue stars", "3 green stars", "4 yellow circles"]
    reading = dictionary(staged(*[(0, 1, [7], target) for target in targets]).corpus, 0)[7]
    assert (reading.gloss, reading.support.bit_count(), reading.uses.bit_count()) == ("star", 3, 4)


def test_speakers_clash_only_on_firm_meanings():
    stars = [(0, 1, [7], "1 red star"), (0, 1, [7], "2 blue stars")]
    reds = [(2, 3, [7], "1 red circle"), (2, 3, [7], "2 red squares")]
    assert shared_tokens(dictionaries(staged(*stars, reds[0]).corpus)) == []
    [shared] = shared_tokens(dictionaries(staged(*stars, *reds).corpus))
    assert shared.clashes
    assert shared.speakers == {3: [0], 4: [2]}


def test_a_speaker_with_a_code_for_each_partner_is_glossed_by_its_listeners():
    corpus = staged(
        (0, 1, [1, 2, 3], "1 red star"),
        (1, 0, [1, 4, 5], "2 blue stars"),
        (0, 2, [1, 8, 9], "3 green circles"),
        (0, 2, [1, 10, 11], "4 green squares"),
    ).corpus
    assert corpus.glosses(0, 1, [1])[0].gloss == "star"
    assert corpus.glosses(0, 2, [1])[0].gloss == "green"
    assert corpus.glosses(0, 2, [15]) == [None]


@pytest.mark.parametrize("seat", range(4))
def test_a_seats_view_gives_the_dictionaries_of_its_own_rounds(seat):
    table = played(["scribe", "baseline", "scribe", "baseline"])
    view = table.view(seat)
    own, whole = Corpus.from_view(view, seat), analysed(table).corpus
    assert own.aliases == list(table.aliases)
    assert all(isinstance(table.events[said.step], Speak) for said in own.utterances)
    for speaker in range(4):
        among = whole.spoken[speaker] & whole.witnessed(seat)
        assert {
            view.alphabet[token]: (reading.features, own.steps(reading.support))
            for token, reading in dictionary(own, speaker).items()
        } == {
            glyph: (reading.features, whole.steps(reading.support))
            for token, glyph in enumerate(table.scripts[seat])
            if (reading := whole.reading(token, among))
        }
