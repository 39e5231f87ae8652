import stat

import pytest

from tests.sites import Site


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BABELSITE_URL", "babel.example.org"),
        ("BABELSITE_URL", "https://example.org/babel"),
        ("BABELSITE_DAILY_USD", "five"),
        ("BABELSITE_EPISODE_USD", "-1"),
        ("BABELSITE_PRICES", '{"model": 3}'),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/babel"),
        ("REDIS_URL", "localhost"),
    ],
)
def test_a_malformed_setting_gets_one_line_that_names_it(tmp_path, name, value):
    done = Site(tmp_path, **{name: value}).run("play", "babel", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: {name} must ")
    assert done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr


def test_an_unwritable_data_folder_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    done = Site(tmp_path / "file" / "home").run("serve", "--port", 0, check=False)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "data folder" in done.stderr


def test_the_secret_key_and_the_database_are_private(tmp_path):
    site = Site(tmp_path)
    site.run("invite", "ada")
    for name in ("secret-key", "babelsite.sqlite3"):
        assert stat.S_IMODE((site.home / name).stat().st_mode) == 0o600
