import re

import pytest

from babelsite import cli


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # restored afterwards
        monkeypatch.setattr("django.setup", lambda: None)  # pytest has set it up
        monkeypatch.setattr("sys.argv", ["babelsite", *arguments])
        cli.main()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"], ["help", "help"]])
def test_help_lists_our_commands_with_a_line_each(run, arguments):
    listed = dict(re.findall(r"^  (\w+) +(\S.*)$", run(*arguments), re.MULTILINE))
    assert {"serve", "play", "verify", "compare", "invite", "worker", "migrate"} <= listed.keys()
    assert not {"startapp", "flush", "runserver"} & listed.keys()
    assert listed["export_replay"] == "Write an episode's replay file."


def test_help_on_a_command_gives_its_arguments(run, capsys):
    with pytest.raises(SystemExit, match="0"):
        run("help", "play")
    assert capsys.readouterr().out.startswith("usage: babelsite play")


@pytest.mark.parametrize("arguments", [["paly"], ["help", "paly"], [""], ["--nope"], ["a\nb"]])
def test_an_unknown_command_gets_one_line(run, arguments):
    with pytest.raises(SystemExit, match=r"\Aerror: there is no command '.*lists them\Z"):
        run(*arguments)


def test_the_version_is_ours(run):
    assert run("--version") == f"babelsite {cli.__version__}\n"


def test_djangos_own_commands_still_run(site):
    assert "no issues" in site.run("check").stdout
