from itertools import combinations, product
from math import prod
from statistics import fmean

import pytest
from rapidfuzz.distance import Levenshtein
from scipy.stats import spearmanr

from engine.babel.dictionary import dictionary
from engine.babel.measures import Success, consistency, success, topographic_similarity
from engine.babel.scenes import VALUES
from tests.engine.babel.episodes import analysed, played, random_play, staged


def test_a_baselines_code_is_perfectly_orderly():
    corpus = analysed(played(["baseline"] * 4)).corpus
    assert consistency(dictionary(corpus, 0)) == 1
    assert topographic_similarity(corpus.select(corpus.spoken[0])) == pytest.approx(1)


def test_consistency_counts_a_word_without_its_meaning_and_a_meaning_without_its_word():
    corpus = staged(
        (0, 1, [7], "1 red star"),
        (0, 1, [7], "2 blue stars"),
        (0, 1, [7], "3 green stars"),
        (0, 1, [7], "4 yellow circles"),
        (0, 1, [8], "4 yellow stars"),
    ).corpus
    assert consistency(dictionary(corpus, 0)) == 3 / 5


def test_there_is_no_figure_without_the_evidence_for_one():
    corpus = analysed(played(["blind"] * 4)).corpus
    assert topographic_similarity(corpus.select(corpus.spoken[0])) is None
    assert topographic_similarity(analysed(played(["baseline"] * 4)).corpus.utterances[:3]) is None
    assert consistency(dictionary(staged((0, 1, [1, 2], "1 red star")).corpus, 0)) is None


@pytest.mark.parametrize("seed", range(3))
def test_topographic_similarity_is_scipys_spearman_correlation(seed):
    *_, table = random_play(seed, 8)
    said = analysed(table).corpus.utterances
    pairs = list(combinations(said, 2))
    scenes = [sum(map(int.__ne__, VALUES[a.target], VALUES[b.target])) for a, b in pairs]
    edits = [Levenshtein.distance(a.tokens, b.tokens) for a, b in pairs]
    assert topographic_similarity(said) == pytest.approx(spearmanr(scenes, edits).statistic)


def test_the_blind_line_is_what_the_blind_bot_scores():
    records = [success(analysed(played(["blind"] * 4, s)).corpus.exchanges()) for s in range(80)]
    expected = fmean(record.blind_share for record in records)
    assert fmean(record.share for record in records) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("successes", range(12))
def test_beating_blind_is_an_exact_test(successes):
    chances = (1, 1, *[1 / 2] * 7, 1 / 3, 1 / 4)
    as_good = sum(
        prod(chance if hit else 1 - chance for chance, hit in zip(chances, hits, strict=True))
        for hits in product((0, 1), repeat=len(chances))
        if sum(hits) >= successes
    )
    assert Success(successes, len(chances), chances).beats_blind() == (as_good < 0.05)
