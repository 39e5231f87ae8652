from io import StringIO

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.management import call_command

from engine.errors import BadInput
from replays.services.people import site_owner


def invite(*args):
    out = StringIO()
    call_command("invite", *args, stdout=out)
    return out.getvalue().strip()


def test_the_printed_link_signs_a_new_person_in(client, db):
    client.post(invite("zoë"))
    person = get_user(client)
    assert (person.username, person.is_staff, person.has_usable_password()) == ("zoë", False, False)


def test_staff_stay_staff_when_invited_again(client, alice):
    invite("alice", "--staff")
    client.post(invite("alice"))
    assert client.get("/admin/replays/episode/").status_code == 200
    assert User.objects.count() == 1


def test_inviting_the_owner_first_still_makes_the_owner(db):
    invite("owner")
    assert site_owner().is_staff


def test_an_account_that_is_switched_off_gets_no_link(alice):
    User.objects.update(is_active=False)
    with pytest.raises(BadInput, match="switched off"):
        invite("alice")


def test_a_bad_name_gets_one_line(site):
    done = site.run("invite", "two words", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: name must be 1 to 150 letters, digits or @ . + - _\n"
