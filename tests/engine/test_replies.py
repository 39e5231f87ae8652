import pytest
from pydantic import BaseModel

from engine.errors import UnreadableReply
from engine.replies import Text, parse_reply


class Answer(BaseModel):
    pick: int
    notes: Text = ""


def test_text_is_stripped_and_a_lone_surrogate_is_replaced():
    answer = parse_reply(Answer, r'{"pick": 2, "notes": " a\ud800b \ud83d\ude00\n"}')
    assert answer == Answer(pick=2, notes="a\ufffdb 😀")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("I pick B", "not valid JSON"),
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"pick": ' + "9" * 5000 + "}", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ("{}", "pick: Field required"),
        ('{"pick": 1, "notes": 7}', "notes: Input should be a valid string"),
    ],
    ids=["prose", "empty", "deep", "huge number", "array", "missing", "wrong type"],
)
def test_an_unreadable_reply_says_what_is_wrong(text, problem):
    with pytest.raises(UnreadableReply, match=problem):
        parse_reply(Answer, text)
