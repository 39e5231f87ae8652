"""What happened, in sentences for someone who has not read the rules."""

from collections.abc import Sequence
from itertools import compress

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from engine.garble.events import Confirm, Deal, Say, Void, VoidReason
from engine.garble.insights.stories import Attempt, Label
from engine.garble.words import COMMODITIES, FIELDS, Terms, scan, words_of
from engine.text import clip, listed
from replays.stage.garble.board import Outcome, signed
from replays.stage.garble.markup import marked_terms, who
from replays.stage.panels import Beat

INTRODUCTION = "Five traders make offers over a noisy radio. A deal settles as its taker heard it."


def say_beat(aliases: Sequence[str], say: Say, reception: str = "") -> Beat:
    alias, name = aliases[say.seat], who(aliases, say.seat)
    privately = f" privately to {aliases[say.channel]}" if say.private else ""
    if say.terms:
        offer = f"offers{privately} to {say.terms.side.lower()} {say.terms.goods}"
        line = f"{name} #{say.ticket} {marked_terms(say.terms)}{privately}"
        return Beat(f"{alias} {offer}, {_repeats(say.terms)}. {reception}".strip(), mark_safe(line))
    if say.text:
        line = format_html("{} “<bdi>{}</bdi>”", str(name), clip(say.text, 40))
        return Beat(f"{alias} talks{privately or ' on the radio'}, but makes no offer.", line)
    quiet = "has no airtime left" if say.silent else "says nothing"
    return Beat(f"{alias} {quiet}.", mark_safe(f"{name} {quiet}"))


def say_outcome(say: Say) -> Outcome:
    reading = scan(words_of(say.text))
    cut = "Its airtime ran out in mid-sentence. " * say.clipped
    if not reading:
        needs = "An offer needs SELL or BUY, a quantity, a commodity, AT and a price."
        return Outcome(text=cut + needs * bool(say.text), quote=say.text)
    if all(reading.terms.shields):
        text = "Every field was said twice, so a confirm must state these very terms."
        return Outcome("Shielded", "good", cut + text, quote=say.text)
    bends = [
        f"{word} as {listed([_named(field, value) for value in values[1:]], 'or')}"
        for field, word, values in zip(FIELDS, reading.words, reading.allowed(), strict=True)
        if values[1:]
    ]
    text = f"What is said once can be confirmed as a near word: {'; '.join(bends)}." * bool(bends)
    verdict = "Partly shielded" if any(reading.terms.shields) else "Unshielded"
    return Outcome(verdict, "warn", cut + text, quote=say.text)


def confirm_beat(aliases: Sequence[str], confirm: Confirm, aside: str = "") -> Beat:
    sentence = f"{aliases[confirm.seat]} confirms ticket {confirm.ticket} as {confirm.goods}."
    line = f"{who(aliases, confirm.seat)} confirms #{confirm.ticket} as {confirm.goods}"
    return Beat(f"{sentence} {aside}".strip(), mark_safe(line))


def deal_beat(aliases: Sequence[str], deal: Deal) -> Beat:
    seller, buyer = aliases[deal.seller], aliases[deal.buyer]
    goods = f"{deal.fill} {COMMODITIES[deal.commodity]}"
    sentence = f"{seller} sells {buyer} {goods} at {deal.price}"
    sentence += f", though the offer said {deal.said_goods}." if deal.misheard else ", as offered."
    kind = "misheard" if deal.misheard else "deal"
    names = who(aliases, deal.seller), who(aliases, deal.buyer)
    line = f"<span class={kind}>{kind}</span>{names[0]} sells {names[1]} {deal.settled_goods}"
    return Beat(sentence, mark_safe(line), _mark(kind, deal.buyer), deal.misheard)


def void_beat(aliases: Sequence[str], void: Void) -> Beat:
    sentence = (
        f"{aliases[void.seat]}’s confirm of ticket {void.ticket} is void: {void.reason.words}."
    )
    line = format_html("<span class=void>void</span>{}", reason_sentence(void.reason))
    return Beat(sentence, line, _mark("void", void.seat), is_key=True)


def reason_sentence(reason: VoidReason) -> str:
    return f"{capfirst(reason.words)}."


def attempt_text(aliases: Sequence[str], attempt: Attempt) -> str:
    """Why a confirm went as it did, or before that is known, how it stands to what was heard."""
    if attempt.void_reason:
        return _why_void(aliases, attempt, attempt.void_reason)
    ticket, confirm, deal = attempt.ticket, attempt.confirm, attempt.deal
    if not ticket or not deal:
        return _how_read(aliases, attempt)
    offerer = ticket.say.seat
    parts = []
    if deal.misheard:
        once = f"{aliases[offerer]} said the {listed(_changed(confirm, ticket.terms))} only once"
        parts += [f"{once}, so the confirm could mishear.", _how_read(aliases, attempt)]
    if deal.partial:
        had = attempt.books.units[deal.seller][deal.commodity] == deal.fill
        limit = f"{aliases[deal.seller]} had" if had else f"{aliases[deal.buyer]} could pay for"
        parts.append(f"{limit} only {deal.fill}.")
    gains = (f"{aliases[s]} {signed(attempt.gain(s, confirm))}" for s in (confirm.seat, offerer))
    return " ".join([*parts, f"In credits: {', '.join(gains)}."])


def _how_read(aliases: Sequence[str], attempt: Attempt) -> str:
    alias, heard = aliases[attempt.confirm.seat], attempt.heard
    if attempt.label is Label.CHOSEN:
        ears = heard.terms.goods if heard else "no whole offer"
        return f"{alias} chose this reading, having heard {ears}."
    if attempt.label is Label.MISHEARING:
        return f"An honest mishearing: that is what {alias} heard."
    return "These are the terms that were said." if attempt.ticket else ""


def _why_void(aliases: Sequence[str], attempt: Attempt, reason: VoidReason) -> str:
    ticket, confirm = attempt.ticket, attempt.confirm
    why = reason_sentence(reason)
    if ticket and reason is VoidReason.INADMISSIBLE:
        changed = _changed(confirm, ticket.terms)
        if twice := [field for field in changed if field in ticket.terms.repeated_fields]:
            offerer = aliases[ticket.say.seat]
            why = f"{offerer} said the {listed(twice)} twice, so no other reading stands."
        why += f" {_how_read(aliases, attempt)}"
    elif ticket and reason is VoidReason.UNCOVERED and confirm.qty:
        seller, buyer = ticket.parties(confirm.seat)
        if attempt.books.units[seller][confirm.commodity]:
            why = f"{aliases[buyer]} couldn’t pay for one unit."
        else:
            why = f"{aliases[seller]} had no {COMMODITIES[confirm.commodity]} to deliver."
    return f"{why} It cost {aliases[confirm.seat]} {attempt.airtime_cost} airtime."


def _changed(confirm: Confirm, said: Terms) -> list[str]:
    return list(compress(FIELDS, map(int.__ne__, confirm.fields, said.fields)))


def _repeats(terms: Terms) -> str:
    if all(terms.shields) or not any(terms.shields):
        return f"saying each field {'twice' if terms.shields[0] else 'once'}"
    return f"repeating the {listed(terms.repeated_fields)}"


def _named(field: str, value: int) -> str:
    return COMMODITIES[value] if field == "commodity" else str(value)


def _mark(kind: str, place: int) -> SafeString:
    return mark_safe(f"<i class={kind} style=--p:{place}></i>")
