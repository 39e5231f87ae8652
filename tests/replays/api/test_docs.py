"""Runs the examples of docs/api.md, as they are printed, against a real server."""

import json
import re
import shutil
import subprocess
import sys
from statistics import fmean

import pytest

from engine.replay import replay_document
from replays.selectors.library import PAGE_SIZE
from tests.episodes import played
from tests.people import Person
from tests.programs import require_program
from tests.sites import REPLAYS, ROOT, wait_until


def examples(language):
    page = (ROOT / "docs" / "api.md").read_text()
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert not done.returncode, done.stderr
    return done.stdout


def test_the_pandas_script_loads_every_page(site, tmp_path):
    scores = []
    for seed in range(PAGE_SIZE + 1):
        record = played("garble", seed=seed, bots=["shield", *["quoter"] * 4])
        (tmp_path / f"{seed}.json").write_text(json.dumps(replay_document(record)))
        scores.append(record.table().scores()[0])
    site.run("import_replays", "--public", *tmp_path.glob("*.json"))
    (script,) = examples("python")
    table = output_of(sys.executable, "-c", script, site.serve().url)
    count, mean = re.search(r"shield +(\d+) +(\S+)", table).groups()
    assert (int(count), float(mean)) == (len(scores), pytest.approx(fmean(scores), abs=1e-5))


def test_the_curl_examples_start_a_match_and_upload_a_replay(site, tmp_path):
    require_program("curl", install="apt install curl")
    shutil.copy(REPLAYS / "babel" / "mixed-01.json", tmp_path / "replay.json")
    env = site.env | {"SITE": site.serve().url, "TOKEN": Person(site, "alice").new_token()}
    started, uploaded = (
        json.loads(output_of("sh", "-c", example, env=env, cwd=tmp_path))
        for example in examples("sh")
    )
    assert (started["dials"], started["seats"][1]["policy"]) == ({"noise": 1.5}, "shark")
    assert wait_until(lambda: json.loads(site.get(f"/api/episodes/{started['id']}"))["steps"])
    assert (uploaded["source"], uploaded["visibility"]) == ("imported", "private")
