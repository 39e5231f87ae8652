"""Makes policies and their versions: from forms, from prompt files and from the games' starters."""

import re
from dataclasses import asdict, dataclass
from itertools import chain, count
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from engine.errors import BadInput
from engine.game import Game
from replays.models.policies import DEFAULT_EFFORT, MAX_NAME, Policy, PolicyVersion

MAX_PROMPT = 100_000  # characters
TOO_LONG = f"the prompt is over the limit of {MAX_PROMPT:,} characters"
# These mean something in a list of seats, or in the name of a branch's seat.
SEAT_SYNTAX = re.compile("[,:@→]")


class StaleEdit(BadInput):
    pass


@dataclass(frozen=True)
class Draft:
    """All that a version holds."""

    prompt: str
    model: str
    effort: str = DEFAULT_EFFORT

    @classmethod
    def of(cls, version: PolicyVersion) -> "Draft":
        return cls(version.prompt, version.model, version.effort)


def prompt_cleaned(text: str) -> str:
    """The same prompt, however an editor or a browser ended its lines."""
    prompt = re.sub(r"\r\n?", "\n", text).strip()
    if not prompt:
        raise BadInput("the prompt is empty")
    if len(prompt) > MAX_PROMPT:
        raise BadInput(TOO_LONG)
    if "\0" in prompt:
        raise BadInput("the prompt holds a NUL character, so it is not UTF-8 text")
    return prompt


def name_problem(game: Game, name: str, owner: User) -> str | None:
    if SEAT_SYNTAX.search(name) or not name.isprintable():
        return "a name can't hold , : @ → or a character that doesn't print"
    if name.casefold() in (*game.bots, game.prompting.starter_name.casefold()):
        return f"{name} is the name of one of {game.title}'s own bots or starters"
    if Policy.objects.filter(owner=owner, game=game.name, name=name).exists():
        return f"you already have a {game.title} policy called {name}"
    return None


def name_unused(game: Game, wanted: str, owner: User) -> str:
    """As near to `wanted` as the owner can have: `prompt`, or else `prompt-2` and so on."""
    printable = "".join(char if char.isprintable() else "-" for char in wanted)
    stem = SEAT_SYNTAX.sub("-", printable)[: MAX_NAME - len("-9999")].strip() or "prompt"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if not name_problem(game, name, owner))


@transaction.atomic
def policy_create(*, game: Game, name: str, owner: User, draft: Draft) -> Policy:
    _lock(owner)
    if problem := name_problem(game, name, owner):
        raise BadInput(problem)
    policy = Policy.objects.create(owner=owner, game=game.name, name=name)
    _version_add(policy, draft)
    return policy


@transaction.atomic
def policy_edit(*, policy: Policy, draft: Draft, based_on: int) -> PolicyVersion | None:
    """The new version, or None if nothing changed. `based_on` was current when the edit began."""
    _lock(policy)
    policy.refresh_from_db()
    if draft == Draft.of(policy.current):
        return None
    if based_on != policy.current_number:
        raise StaleEdit(f"version {policy.current_number} was saved while you were editing")
    return _made_current(_version_add(policy, draft))


def policy_mark(*, policy: Policy, **marks: bool) -> None:
    """Set `published` or `archived`."""
    Policy.objects.filter(id=policy.id).update(**marks)


@transaction.atomic
def version_holding(*, policy: Policy, draft: Draft) -> PolicyVersion:
    """A version that is already just this, or else a new one. It doesn't become current."""
    _lock(policy)
    same = policy.versions.filter(**asdict(draft))
    current = same.filter(number=policy.current_number)
    return current.first() or same.last() or _version_add(policy, draft)


def starter_of(game: Game) -> Policy:
    """Made on first use, and given a new version when its text or the default model changes."""
    name, prompt = game.prompting.starter_name, game.prompting.starter_prompt
    draft = Draft(prompt_cleaned(prompt), settings.DEFAULT_MODEL)
    key = {"owner": None, "game": game.name, "name": name}
    starter = Policy.objects.filter(**key).first()
    if starter and Draft.of(starter.current) == draft:
        return starter
    with transaction.atomic():
        starter, _ = Policy.objects.get_or_create(**key, defaults={"published": True})
        return _made_current(version_holding(policy=starter, draft=draft)).policy


@transaction.atomic
def version_from_file(*, game: Game, path: Path, model: str, owner: User) -> PolicyVersion:
    """A file is one policy for as long as it stays in its place."""
    prompt = _prompt_in(path)
    _lock(owner)
    key = {"owner": owner, "game": game.name, "source_path": path.resolve().as_uri()}
    if policy := Policy.objects.filter(**key).first():
        policy_mark(policy=policy, archived=False)
        draft = Draft(prompt, model, policy.current.effort)
    else:
        policy = Policy.objects.create(name=name_unused(game, path.stem, owner), **key)
        draft = Draft(prompt, model)
    return _made_current(version_holding(policy=policy, draft=draft))


def _prompt_in(path: Path) -> str:
    try:
        if path.stat().st_size > 4 * MAX_PROMPT:
            raise BadInput(TOO_LONG)
        return prompt_cleaned(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _version_add(policy: Policy, draft: Draft) -> PolicyVersion:
    return policy.versions.create(number=policy.versions.count() + 1, **asdict(draft))


def _made_current(version: PolicyVersion) -> PolicyVersion:
    version.policy.current_number = version.number
    version.policy.save(update_fields=["current_number"])
    return version


def _lock(row: Policy | User) -> None:
    """Until the transaction ends, so that two writers can't take the same name or number."""
    QuerySet(row._meta.model).select_for_update(no_key=True).get(pk=row.pk)
