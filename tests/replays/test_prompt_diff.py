from hypothesis import given
from hypothesis import strategies as st

from replays.prompt_diff import Piece, prompt_diff

short_texts = st.text("ab \n\t⚓", max_size=17)


def changes(old, new):
    return [(piece.kind, piece.text) for piece in prompt_diff(old, new) if piece.kind != "same"]


def test_only_the_changed_word_is_marked():
    assert changes("Sell high and buy low.", "Sell dear and buy low.") == [
        ("removed", "high "),
        ("added", "dear "),
    ]


def test_a_rewritten_phrase_is_one_change():
    assert changes("So: cats and dogs now", "So: fish and fowl now") == [
        ("removed", "cats and dogs "),
        ("added", "fish and fowl "),
    ]


def test_a_new_last_line_marks_no_old_word():
    assert [(kind, text.strip()) for kind, text in changes("One.", "One.\nTwo.")] == [
        ("added", "Two.")
    ]


def test_long_unchanged_text_is_skipped():
    words = " ".join(map(str, range(5000)))
    pieces = prompt_diff(f"{words} old {words}", f"{words} new {words}")
    assert pieces.count(Piece("skipped")) == 2
    assert sum(len(piece.text) for piece in pieces) < 300


@given(short_texts, short_texts)
def test_the_pieces_spell_both_texts(old, new):
    pieces = prompt_diff(old, new)
    assert bool(pieces) == (old != new)
    for text, other_kind in ((old, "added"), (new, "removed")) if pieces else ():
        assert "".join(piece.text for piece in pieces if piece.kind != other_kind) == f"{text}\n"
