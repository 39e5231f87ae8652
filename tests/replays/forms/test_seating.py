import pytest
from django.contrib.auth.models import AnonymousUser
from django.forms import ValidationError

from engine.registry import GAMES
from replays.forms.seating import SeatField
from tests.model_seats import prompted

BABEL = GAMES["babel"]


def test_a_seat_cleans_to_an_entrant(claude, alice):
    mine = prompted(alice)
    assert SeatField(BABEL, alice).clean("mine:1") == mine
    assert SeatField(BABEL, alice, required=False).clean("") is None


def test_the_signed_out_are_offered_only_bots_and_told_why(db):
    field = SeatField(BABEL, AnonymousUser())
    assert "starter" not in field.widget.render("seat", "blind")
    with pytest.raises(ValidationError, match="sign in"):
        field.clean("babel-starter")


def test_a_seat_that_came_by_link_stays_selected(alice):
    html = SeatField(BABEL, alice).widget.render("seat", "babel-starter:1")
    assert '<option value="babel-starter:1" selected>' in html
