from collections.abc import Sequence
from functools import cached_property

from engine.babel.events import End, Pair, PairMove, Pick, Round, Speak
from engine.babel.scenes import LETTERS, deal_lineup
from engine.babel.view import (
    MAX_NOTES,
    MAX_TOKENS,
    TOKENS,
    BabelMove,
    BabelView,
    Choice,
    Listening,
    Message,
    PastRound,
    Speaking,
)
from engine.errors import IllegalMove
from engine.events import Event, Json, Reason
from engine.rng import Rng
from engine.table import Config, Table
from engine.text import clip

GLYPHS = "⋈⌘⌗⌯♆♃♄♅⧩☌☊☋☿☤⚕⚚⚓⚔⚖⚗⚘⚜⚒☂☘♯♭♮♩♪♫⚑⚐☄☇☙"
STEPS_PER_ROUND = 5
MATCHINGS = (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0, 3), (1, 2)))


def pairing(index: int) -> list[tuple[int, int]]:
    """Each pair's speaker and listener in a round."""
    return [(b, a) if index // 3 % 2 else (a, b) for a, b in MATCHINGS[index % 3]]


def speak_step(index: int, seat: int) -> int:
    """Where the log holds the message that a seat sends or gets in a round."""
    return STEPS_PER_ROUND * index + (2 if seat in MATCHINGS[index % 3][0] else 4)


def round_of(step: int) -> int:
    return (step - 1) // STEPS_PER_ROUND


def check_message(glyphs: str, alphabet: str) -> None:
    if not 1 <= len(glyphs) <= MAX_TOKENS:
        raise IllegalMove(f"a message has 1 to {MAX_TOKENS} glyphs, not {len(glyphs)}")
    for glyph in glyphs:
        if glyph not in alphabet:
            raise IllegalMove(f"{glyph!r} is not one of the seat's glyphs")


class BabelTable(Table[BabelView, BabelMove]):
    seats = 4

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        rng = Rng(7919 * config.seed + 17)
        self.glyphs = "".join(rng.shuffled(list(GLYPHS))[:TOKENS])
        self.perm = [rng.shuffled(list(range(TOKENS))) for _ in range(self.seats)]
        # By seat: its glyph for each token.
        self.scripts = ["".join([self.glyphs[i] for i in perm]) for perm in self.perm]
        self._rng = rng
        self.pairs: tuple[Pair, ...] = ()
        self.moves: list[PairMove] = []  # this round's, as logged
        self.notes = [""] * self.seats
        self.histories: list[tuple[PastRound, ...]] = [()] * self.seats
        self.as_speaker = [0] * self.seats
        self.as_listener = [0] * self.seats
        self._messages: list[tuple[int, ...] | None] = [None, None]
        self._partners = [self.aliases[:s] + self.aliases[s + 1 :] for s in range(self.seats)]

    @cached_property
    def schedule(self) -> list[tuple[Pair, ...]]:
        """Dealt when first needed, which it never is by a table that only follows a log."""
        return [
            tuple([Pair(*seats, *deal_lineup(self._rng)) for seats in pairing(index)])
            for index in range(self.config.rounds)
        ]

    def spell(self, tokens: Sequence[int], seat: int) -> str:
        script = self.scripts[seat]
        return "".join([script[token] for token in tokens])

    def due(self) -> list[int]:
        due = []
        for index in range(len(self.moves) // 2, len(self.pairs)):
            pair = self.pairs[index]
            has_spoken = self._messages[index] or pair.speaker in self.held
            seat = pair.listener if has_spoken else pair.speaker
            if seat not in self.held:
                due.append(seat)
        return due

    def decision_view(self, seat: int) -> BabelView:
        index = self._pair_index(seat)
        return self._view(seat, self._messages[index] or self._held_tokens(self.pairs[index]))

    def view(self, seat: int) -> BabelView:
        return self._view(seat, self._messages[self._pair_index(seat)] if self.pairs else None)

    def witnessed(self, seat: int) -> bool:
        event = self.events[-1]
        return not isinstance(event, PairMove) or seat in (event.seat, event.other)

    def check(self, seat: int, move: BabelMove) -> None:
        speaks = self.pairs[self._pair_index(seat)].speaker == seat
        if speaks != isinstance(move, Message):
            raise IllegalMove(f"seat {seat} must {'speak' if speaks else 'pick'} in this round")
        if isinstance(move, Message):
            check_message(move.glyphs, self.glyphs)
        elif not 0 <= move.pick < len(LETTERS):
            raise IllegalMove(f"seat {seat} picked {move.pick}; the lineup has cards 0 to 3")

    def between_rounds(self) -> bool:
        return len(self.moves) == 2 * len(self.pairs)

    def opening(self, index: int) -> Round:
        return Round(index, self.schedule[index])

    def next_in_round(self) -> Event | None:
        if self.between_rounds():
            return None
        index, is_pick = divmod(len(self.moves), 2)
        pair = self.pairs[index]
        seat = pair.listener if is_pick else pair.speaker
        if seat not in self.held:
            return None
        move, scripted = self.held[seat]
        notes = (move.notes and clip(move.notes, MAX_NOTES)) or self.notes[seat] or None
        if isinstance(move, Choice):
            correct = pair.lineup[move.pick] == pair.target
            return Pick(self.round, index, seat, pair.speaker, move.pick, correct, scripted, notes)
        tokens = self._held_tokens(pair)
        return Speak(self.round, index, seat, pair.listener, tokens, scripted, notes)

    def ending(self, reason: Reason) -> End:
        return End(self.round + 1, reason)

    def absorb(self, event: Event) -> None:
        if isinstance(event, PairMove):
            self.moves.append(event)
            self.notes[event.seat] = event.text or ""
            if isinstance(event, Speak):
                self._messages[event.pair] = event.tokens
            elif isinstance(event, Pick):
                self._finish_exchange(event)
        elif isinstance(event, Round):
            self.pairs, self.moves, self._messages = event.pairs, [], [None, None]

    def scores(self) -> list[float]:
        return [
            correct / len(history) if history else 0.0
            for correct, history in zip(self.correct(), self.histories, strict=True)
        ]

    def correct(self) -> list[int]:
        return [a + b for a, b in zip(self.as_speaker, self.as_listener, strict=True)]

    def config_json(self) -> Json:
        return {
            "rounds": self.config.rounds,
            "seed": self.config.seed,
            "sampled": True,
            "glyphs": list(self.glyphs),
            "perm": self.perm,
        }

    def results_json(self) -> Json:
        return {
            "scores": self.scores(),
            "correct": self.correct(),
            "asSpeaker": self.as_speaker,
            "asListener": self.as_listener,
            "rounds": self.round + 1,
            "maxRounds": self.config.rounds,
            "reason": self.reason,
        }

    def submit_recorded(self, events: Sequence[Event], step: int) -> None:
        event = events[step]
        if not isinstance(event, PairMove) or event.seat not in self.due():
            return
        notes = event.text or ""
        if isinstance(event, Pick):
            self.submit(event.seat, Choice(event.pick, notes), scripted=event.scripted)
        elif isinstance(event, Speak):
            if not all(0 <= token < TOKENS for token in event.tokens):
                raise IllegalMove(f"tokens are numbered 0 to {TOKENS - 1}")
            message = Message(self.spell(event.tokens, event.seat), notes)
            self.submit(event.seat, message, scripted=event.scripted)

    def disagreement(self, derived: Event, recorded: Event, key: str) -> str | None:
        if not isinstance(derived, Pick) or key != "correct" or derived == recorded:
            return None
        claim, truth = ("a miss", "is") if derived.correct else ("correct", "is not")
        return (
            f"the file says this pick was {claim}, but {LETTERS[derived.pick]} {truth} the target"
        )

    def _pair_index(self, seat: int) -> int:
        first = self.pairs[0]
        return 0 if seat in (first.speaker, first.listener) else 1

    def _held_tokens(self, pair: Pair) -> tuple[int, ...]:
        held = self.held.get(pair.speaker)
        if held and isinstance(held[0], Message):
            return tuple(map(self.scripts[pair.speaker].index, held[0].glyphs))
        return ()

    def _view(self, seat: int, tokens: Sequence[int] | None) -> BabelView:
        history = self.histories[seat]
        task: Speaking | Listening | None = None
        if len(history) == self.round:
            pair = self.pairs[self._pair_index(seat)]
            message = self.spell(tokens, seat) if tokens else None
            if seat == pair.speaker:
                task = Speaking(self.aliases[pair.listener], pair.target, message)
            else:
                task = Listening(
                    self.aliases[pair.speaker], message, pair.lineup if message else None
                )
        return BabelView(
            self.aliases[seat],
            self._partners[seat],
            self.round,
            self.config.rounds,
            self.glyphs,
            self.notes[seat],
            history,
            task,
        )

    def _finish_exchange(self, event: Pick) -> None:
        pair = self.pairs[event.pair]
        tokens = self._messages[event.pair] or ()
        picked = pair.lineup[event.pick]
        self.as_speaker[pair.speaker] += event.correct
        self.as_listener[pair.listener] += event.correct
        for seat, other, lineup in (
            (pair.speaker, pair.listener, None),
            (pair.listener, pair.speaker, pair.lineup),
        ):
            partner, message = self.aliases[other], self.spell(tokens, seat)
            past = PastRound(event.round, partner, pair.target, message, event.pick, picked, lineup)
            self.histories[seat] += (past,)
