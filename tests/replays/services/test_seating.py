from dataclasses import replace

import pytest

from engine.claude.prices import DEFAULT_MODEL
from engine.errors import BadInput
from engine.registry import GAMES
from replays.models.policies import Policy, PolicyVersion
from replays.selectors.policies import seat_choices
from replays.services.policies import MAX_PROMPT, Draft, policy_edit, policy_mark
from replays.services.seating import entrant_named, entrants_named
from tests.fake_claude import KEY
from tests.model_seats import PROMPT, prompted

BABEL = GAMES["babel"]
SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"


@pytest.fixture(autouse=True)
def with_a_key(settings):
    settings.ANTHROPIC_API_KEY = KEY


@pytest.fixture
def seat(alice, tmp_path, monkeypatch):
    """The version that a name seats on the command line, which runs in `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    return lambda name: entrant_named(BABEL, str(name), owner=alice, files=True).version


@pytest.fixture
def twice_written(alice):
    policy = prompted(alice).version.policy
    policy_edit(policy=policy, draft=Draft("Second thoughts.", DEFAULT_MODEL), based_on=1)
    return policy


def written(path, content=b"Be brief.\nBe clear."):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def test_a_bare_name_is_the_current_version_and_a_number_is_that_one(seat, twice_written):
    assert (seat("mine").prompt, seat("mine:1").prompt) == ("Second thoughts.", PROMPT)


def test_trying_a_model_on_an_old_version_leaves_the_bare_name_as_it_was(seat, twice_written):
    tried = seat(f"mine:1@{OPUS}")
    assert (tried.number, tried.prompt, tried.model) == (3, PROMPT, OPUS)
    assert seat(f"mine:1@{OPUS}") == tried
    assert seat("mine").number == seat(f"mine@{DEFAULT_MODEL}").number == 2


def test_nobody_seats_anothers_policy_even_if_it_is_published(seat, bob):
    policy_mark(policy=prompted(bob).version.policy, published=True)
    with pytest.raises(BadInput, match="'mine' is unknown"):
        seat("mine")


def test_an_archived_policy_says_so(seat, twice_written):
    policy_mark(policy=twice_written, archived=True)
    with pytest.raises(BadInput, match="mine is archived"):
        seat("mine")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nobody", "'nobody' is unknown; give a Babel bot .baseline, .* or the path of a prompt"),
        ("", "'' is unknown"),
        (".", "'.' is unknown"),
        ("a\0b", "is unknown"),
        ("\udcff", "is unknown"),
        ("x" * 5000, "x…' is unknown"),
        ("mine:x", "is unknown"),
        ("mine:" + "9" * 30, "is unknown"),
        ("mine:0", "mine has no version 0; its newest is 2"),
        ("mine@", "needs a model's name"),
        ("mine@\0", "needs a model's name"),
        ("mine@gpt", "'gpt' has no known price"),
        (f"baseline@{OPUS}", "baseline is a bot"),
    ],
    ids=lambda text: ascii(text)[:20],
)
def test_a_bad_seat_names_the_field_and_the_cause(seat, twice_written, name, message):
    with pytest.raises(BadInput, match=f"^seats: .*{message}"):
        seat(name)
    assert PolicyVersion.objects.count() == 2


def test_a_path_is_no_seat_outside_the_command_line(alice, tmp_path):
    with pytest.raises(BadInput, match=r"is unknown; .*NAME:3\)$"):
        entrant_named(BABEL, str(written(tmp_path / "p.txt")), owner=alice)


def test_a_file_gets_a_version_only_for_a_new_text_or_model(seat, tmp_path):
    path = written(tmp_path / "terse.txt")
    first = seat(path)
    assert (first.policy.name, first.model, first.policy.published) == (
        "terse",
        DEFAULT_MODEL,
        False,
    )
    assert seat("terse.txt") == seat("terse") == first
    numbers = [seat(f"{path}@{model}").number for model in (SONNET, OPUS, SONNET, OPUS)]
    assert numbers == [2, 3, 2, 3]
    assert seat(path) == seat("terse") == first
    assert seat(written(path, b"Changed.")).number == 4


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfBe brief.\nBe clear.",
        b"Be brief.\r\nBe clear.\r\n",
        b"Be brief.\rBe clear.\n\n",
    ],
)
def test_a_file_saved_again_is_the_same_prompt(seat, tmp_path, content):
    first = seat(written(tmp_path / "p.txt"))
    assert seat(written(tmp_path / "p.txt", content)) == first


def test_files_of_one_name_stay_apart(seat, tmp_path):
    paths = [written(tmp_path / folder / "prompt.txt") for folder in "ab"]
    assert [str(seat(path)) for path in paths * 2] == ["prompt", "prompt-2"] * 2


@pytest.mark.parametrize(
    ("file_name", "name"),
    [
        ("baseline.txt", "baseline-2"),
        ("babel-starter.md", "babel-starter-2"),
        ("a:b@c→d,e.txt", "a-b-c-d-e"),
        ("bell\a.txt", "bell-"),
        ("é" * 100 + ".txt", "é" * 55),
    ],
    ids=range(5),
)
def test_a_files_policy_has_a_name_that_seats_it(seat, tmp_path, file_name, name):
    version = seat(written(tmp_path / file_name))
    assert (version.policy.name, seat(name)) == (name, version)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("café".encode("cp1252"), "not UTF-8"),
        ("Hi".encode("utf-16"), "not UTF-8"),
        ("Hi".encode("utf-16-le"), "not UTF-8"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"x" * (MAX_PROMPT + 1), "limit of 100,000 characters"),
        (b"x" * 10 * MAX_PROMPT, "limit of 100,000 characters"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_by_name(seat, tmp_path, content, message):
    with pytest.raises(BadInput, match=f"p.txt: .*{message}"):
        seat(written(tmp_path / "p.txt", content))
    assert not Policy.objects.exists()


def test_with_no_key_nothing_is_stored(seat, tmp_path, settings):
    settings.ANTHROPIC_API_KEY = ""
    with pytest.raises(BadInput, match="ANTHROPIC_API_KEY"):
        seat(written(tmp_path / "p.txt"))
    assert not Policy.objects.exists()


def test_one_refused_seat_stores_nothing_for_the_others(alice, tmp_path):
    path = written(tmp_path / "p.txt")
    with pytest.raises(BadInput, match=r"^field: .*no known price"):
        entrants_named(BABEL, [str(path), f"{path}@gpt"], owner=alice, files=True, field="field")
    assert not Policy.objects.exists()


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_starter_needs_no_set_up_and_follows_the_code(alice, game):
    name = game.prompting.starter_name
    first = entrant_named(game, name, owner=alice).version
    assert first.prompt == game.prompting.starter_prompt.strip()
    assert (first.policy.owner, first.policy.published) == (None, True)
    revised = replace(game, prompting=replace(game.prompting, starter_prompt="Revised."))
    second = entrant_named(revised, name, owner=alice).version
    assert (second.policy, second.number, second.prompt) == (first.policy, 2, "Revised.")
    assert entrant_named(revised, f"{name}:1", owner=alice).version == first


def test_a_starter_is_not_for_the_signed_out(db):
    with pytest.raises(BadInput, match="sign in to seat babel-starter"):
        entrant_named(BABEL, "babel-starter", owner=None)


def test_the_choices_are_what_the_visitor_can_seat(alice, bob, twice_written):
    prompted(bob), prompted(alice, "garble")
    policy_mark(policy=prompted(alice).version.policy, archived=True)
    values = [value for _, group in seat_choices(BABEL, alice) for value, _ in group]
    assert values == [*BABEL.bots, "mine:2", "mine:1", "babel-starter"]
    assert len(set(entrants_named(BABEL, values, owner=alice))) == len(values)
