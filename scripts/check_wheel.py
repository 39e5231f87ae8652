"""Builds the wheel, installs it outside the checkout, and watches a live match from it.

python -m scripts.check_wheel [PYTHON]   (with --git, installs the repository's HEAD instead)
"""

import argparse
import contextlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from websockets.sync.client import connect

from tests.sites import ROOT, Site


class InstalledSite(Site):
    def command(self, *args):
        return [str(self.home.parent / "env" / "bin" / "babelsite"), *map(str, args)]


def install(folder, python, from_git):
    if from_git:
        source = f"git+{ROOT.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "build", "-q", "-o", folder, ROOT], check=True)
        source = next(folder.glob("*.whl"))
    subprocess.run([python, "-m", "venv", folder / "env"], check=True)
    subprocess.run([folder / "env" / "bin" / "pip", "install", "-q", source], check=True)


def watch(site):
    site.serve(house=True)
    for game in ("babel", "garble"):
        slug = site.play(game, "--live", "--pace", 0.05, "--rounds", 6)
        with connect(site.socket_url(slug, "as=spectator")) as socket:
            assert any(json.loads(frame).get("end") for frame in socket), "the match did not end"
        pages = ("/", "/library/", "/league/", "/api/docs", f"/e/{slug}/")
        assets = {
            path for page in pages for path in re.findall(r"/static/[\w./-]+", site.get(page))
        }
        assert {Path(path).suffix for path in assets} >= {".css", ".js", ".woff2"}, assets
        for path in (*assets, f"/e/{slug}/card.png", f"/e/{slug}/offline.html"):
            with urlopen(site.url + path, timeout=30) as response:
                assert response.read(), path
    site.run("compare", "babel", "scribe", "blind", "--seeds", 3)
    assert "Traceback" not in site.log, site.log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", nargs="?", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        install(Path(scratch), options.python, options.git)
        with InstalledSite(Path(scratch) / "home") as site:
            watch(site)
    print("The installed command serves a live match, with its styles, scripts and fonts.")


if __name__ == "__main__":
    main()
