import pytest

from replays.models.comparisons import Comparison
from replays.models.policies import PolicyVersion
from tests.batches import run_dry
from tests.model_seats import prompted
from tests.replays.api.conftest import client_with_token

ASKED = {"game": "garble", "candidates": ["shield", "shark"], "seeds": 1, "rounds": 6}


def post(client, path="", body=None):
    return client.post(f"/api/comparisons{path}", body, content_type="application/json")


def test_a_script_starts_stops_extends_and_reads_one(script, client):
    started = post(script, body=ASKED | {"self_play": True, "dials": {"noise": 2}})
    assert started.status_code == 201
    path = f"/{started.json()['id']}"
    assert post(script, f"{path}/stop").json()["state"] == "stopped"
    assert post(script, f"{path}/extend", {"seeds": 2}).json()["state"] == "running"
    run_dry()
    result = client.get(f"/api/comparisons{path}").json()
    assert [(it["name"], it["episodes"]) for it in result["candidates"]] == [
        ("shield", 3),
        ("shark", 3),
    ]
    assert result["progress"] == {"done": 6, "total": 6}
    assert "noise 2" in result["setup"]


def test_writes_take_the_owners_token(script, client, bob):
    assert post(client, body=ASKED).status_code == 401
    path = f"/{post(script, body=ASKED).json()['id']}"
    assert post(client_with_token(bob), f"{path}/stop").status_code == 403
    assert post(client_with_token(bob), f"{path}/extend", {"seeds": 1}).status_code == 403


def test_an_estimate_stores_nothing(script, alice, claude):
    prompted(alice, "garble")
    asked = ASKED | {"candidates": ["mine@claude-opus-5-6", "quoter"]}
    estimate = post(script, "/estimate", asked).json()
    assert (estimate["episodes"], estimate["calls"]) == (6, 30)
    assert estimate["usd"] > 0
    assert (Comparison.objects.count(), PolicyVersion.objects.count()) == (0, 1)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"game": "chess"}, "game"),
        ({"candidates": ["shield"]}, "from 2 to 8"),
        ({"field": ["/etc/hostname"]}, "is unknown"),
        ({"seeds": 10**30}, "seeds must be from 1 to 1,000"),
        ({"dials": {"seed": 1}}, "dials"),
        ({"self_play": True, "field": ["shark"]}, "give no field"),
        ({"from": "\0:1"}, "no episode has the id"),
        ({"seat": 1}, "recorded position"),
    ],
)
def test_a_bad_request_names_its_fault(script, fields, problem):
    response = post(script, body=ASKED | fields)
    assert response.status_code == 400
    assert problem in response.json()["detail"]
