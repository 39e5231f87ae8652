import html
import re

from django.utils.html import escape
from hypothesis import given
from hypothesis import strategies as st

from replays.stage.notes import Notes


def drawn(before, now):
    return Notes(0, before, now, lambda text, seat: escape(text)).html()


def test_new_and_removed_words_are_marked():
    assert drawn("⚓ is red", "⚓ is blue") == "⚓ is <del>red</del><ins>blue</ins>"


def test_a_rewritten_phrase_is_one_change():
    assert drawn("so a b", "so c d") == "so <del>a b</del><ins>c d</ins>"


def test_first_notes_are_not_all_highlighted():
    assert drawn("", "a\n<b>") == "a<br>&lt;b&gt;"


def test_notes_that_are_kept_keep_their_highlights():
    notes = Notes(0, "a", "a b", str)
    assert notes.rewritten("a b").before == "a"


@given(st.text("ab ,\n<⚓", min_size=1), st.text("ab ,\n<⚓"))
def test_both_versions_can_be_read_back(before, now):
    def without(tag):
        kept = re.sub(f"<{tag}>.*?</{tag}>", "", drawn(before, now)).replace("<br>", "\n")
        return html.unescape(re.sub("</?(ins|del)>", "", kept))

    assert (without("ins"), without("del")) == (before, now)
