"""Puts a seat's view to a model in words, and reads its move from the reply."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator

from engine.babel.rules import check_message
from engine.babel.scenes import LETTERS, scene_words
from engine.babel.view import (
    MAX_NOTES,
    MAX_TOKENS,
    BabelMove,
    BabelView,
    Choice,
    Listening,
    Message,
    PastRound,
    Speaking,
)
from engine.events import Json
from engine.game import Prompting, Question
from engine.replies import Text, parse_reply
from engine.text import listed

RULES = """\
You are {alias}, one of four players in Babel, a cooperative game about inventing a language. \
The others are {partners}. The match lasts {rounds} rounds.

Each round you are paired with one of them, as speaker or as listener. Partners take turns, and \
roles swap every three rounds.

A scene has a shape (circle, square, triangle or star), a colour (red, blue, green or yellow) and \
a count (1 to 4). The speaker is shown one scene, the target, and sends a message of 1 to \
{max_tokens} glyphs, in which a glyph may repeat. The listener is shown the message and four \
cards, A to D, and picks the one that it takes for the target. The speaker never sees the cards. \
Besides the target, they hold one scene that shares two attributes with it, one that shares one, \
and one that shares none, in random order.

After the pick, both of you learn the target and the pick. A correct pick earns each of you a \
point, and your score is your share of correct rounds.

Your glyphs are: {alphabet}

They mean nothing at the start. Every player sees the same 16 signals under different glyphs, so \
a glyph's look and its place in this list tell your partner nothing. The substitution never \
changes: a signal that you send as some glyph comes back to you as that glyph, from any partner. \
Everything that you are shown is in your own glyphs. Messages are all that passes between \
players, and you never see the other pair's rounds.

You have private notes of up to {max_notes} characters; longer ones are cut. New notes replace \
the old ones entirely, and empty notes keep them.

Reply with one JSON object. As speaker, put your glyphs in "message"; "pick" is ignored. As \
listener, put a letter in "pick"; "message" is ignored. In either role, "notes" holds your notes."""

STARTER_PROMPT = """\
Build a code that a stranger can crack in a few rounds.

When you speak, send exactly three glyphs: one for the shape, one for the colour, one for the \
count, always in that order. Give each of the twelve values a glyph of its own, and keep to it. \
If you need a word that you have never used and a partner already has one for it, borrow theirs.

In your notes, keep one line for your own code and one for each partner, such as \
"Gizmo: (glyph) star, (glyph) red?". After each round, compare the message with the true target \
and bring that partner's line up to date. Mark guesses with a question mark. Partners may use \
the same glyph for different things, so keep their lines apart.

When you listen, read the message with that partner's line first, and with the other lines where \
it has gaps. If you are still unsure, look for the two cards that differ in only one attribute: \
the target has a near miss, so it is one of such a pair. Use whatever you know of the message to \
choose between them."""

EMOJI_SELECTORS = re.compile("[\ufe0e\ufe0f]")


class Reply(BaseModel):
    notes: Text | None = None


class SpeakerReply(Reply):
    message: list[Annotated[Text, AfterValidator(lambda glyph: EMOJI_SELECTORS.sub("", glyph))]]


class ListenerReply(Reply):
    pick: Annotated[
        Literal["A", "B", "C", "D"], BeforeValidator(lambda pick: str(pick).strip().upper())
    ]


def question(view: BabelView) -> Question:
    rules = RULES.format(
        alias=view.alias,
        partners=listed(view.partners),
        rounds=view.rounds,
        alphabet=_spaced(view.alphabet),
        max_tokens=MAX_TOKENS,
        max_notes=MAX_NOTES,
    )
    notes = f"Your notes:\n{view.notes}" if view.notes else "You have no notes yet."
    now = f"{notes}\n\nRound {view.round + 1} of {view.rounds}. {_task(view)}"
    return Question(rules, [_past(past) for past in view.history], now, _schema(view.alphabet))


def read_reply(view: BabelView, text: str) -> BabelMove:
    if isinstance(view.task, Listening):
        choice = parse_reply(ListenerReply, text)
        return Choice(LETTERS.index(choice.pick), choice.notes or "")
    reply = parse_reply(SpeakerReply, text)
    glyphs = "".join(reply.message)
    check_message(glyphs, view.alphabet)
    return Message(glyphs, reply.notes or "")


def _schema(alphabet: str) -> Json:
    """One schema serves both roles, as a change of schema would lose the seat's cached prompt."""
    properties = {
        "message": {
            "type": "array",
            "minItems": 1,
            "items": {"type": "string", "enum": list(alphabet)},
            "description": f"As speaker, 1 to {MAX_TOKENS} glyphs. As listener, any one glyph.",
        },
        "pick": {
            "type": "string",
            "enum": list(LETTERS),
            "description": "As listener, the card that you pick. As speaker, any letter.",
        },
        "notes": {
            "type": "string",
            "description": f"A reminder for your next rounds, at most {MAX_NOTES} characters.",
        },
    }
    return {
        "type": "object",
        "additionalProperties": False,
        "required": list(properties),
        "properties": properties,
    }


def _task(view: BabelView) -> str:
    task = view.task
    if isinstance(task, Speaking):
        return f"You speak to {task.partner}. The target is {scene_words(task.target)}."
    assert task and task.message and task.lineup
    return f"You listen. {_heard(task.partner, task.message, task.lineup)} Which is the target?"


def _past(past: PastRound) -> str:
    if past.lineup:
        exchange = f"{_heard(past.partner, past.message, past.lineup)} You"
    else:
        exchange = f"You sent {past.partner}: {_spaced(past.message)}\n{past.partner}"
    return (
        f"Round {past.round + 1}. {exchange} picked {_card(past.pick, past.picked)}. "
        f"{'Correct' if past.correct else 'A miss'}: the target was {scene_words(past.target)}."
    )


def _heard(partner: str, message: str, lineup: tuple[int, ...]) -> str:
    cards = ", ".join(_card(card, scene) for card, scene in enumerate(lineup))
    return f"{partner} sent you: {_spaced(message)}\nCards: {cards}."


def _card(card: int, scene: int) -> str:
    return f"{LETTERS[card]} ({scene_words(scene)})"


def _spaced(glyphs: str) -> str:
    return " ".join(glyphs)


PROMPTING = Prompting(question, read_reply, "babel-starter", STARTER_PROMPT, waits_per_round=2)
