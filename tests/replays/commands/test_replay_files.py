import gzip
import io
import json

import pandas

from tests.replay_forms import FILES, encoded, reference
from tests.sites import Site, slug_in


def test_verify_needs_no_data_folder(tmp_path):
    done = Site(tmp_path / "home").run("verify", *FILES)
    assert done.stdout.count(": ok: ") == len(FILES)
    assert not (tmp_path / "home").exists()


def test_verify_names_each_bad_file_and_goes_on(tmp_path):
    (cut := tmp_path / "cut\x1b[2J.json").write_bytes(FILES[0].read_bytes()[:500])
    done = Site(tmp_path / "home").run("verify", cut, tmp_path / "absent", FILES[0], check=False)
    assert done.returncode == 1
    assert done.stdout.startswith(f"{FILES[0]}: ok: Babel")
    assert done.stderr.splitlines() == [
        f"{tmp_path}/cut\\x1b[2J.json: the file is cut off before its end; download it again",
        f"{tmp_path}/absent: No such file or directory",
        "error: refused 2 of 3 files",
    ]


def test_a_folder_is_imported_around_its_bad_file(site, tmp_path):
    folder = tmp_path / "replays"
    (folder / "old").mkdir(parents=True)
    (folder / "a.replay").write_bytes(encoded(reference()))
    (folder / "b.txt").write_text("hello")
    (folder / ".DS_Store").write_text("hello")
    (folder / "old" / "replay").write_bytes(gzip.compress(encoded(reference())))
    done = site.run("import_replays", folder, check=False)
    first, again = done.stdout.splitlines()
    assert done.returncode == 1
    assert first.startswith(f"{folder}/a.replay: imported http")
    assert again == f"{folder}/old/replay: already imported {first.split()[-1]}"
    assert done.stderr.splitlines()[-1] == "error: refused 1 of 3 files"
    assert json.loads(site.run("export_replay", slug_in(first)).stdout) == reference()

    site.serve()
    assert slug_in(first) not in site.get("/library/")
    site.run("import_replays", "--public", folder / "a.replay")
    assert slug_in(first) in site.get("/library/")


def test_a_large_folder_keeps_its_order_and_exports_as_a_table(site, tmp_path):
    (folder := tmp_path / "replays").mkdir()
    document = reference("babel/mixed-04")
    for number in range(200):
        document["policyNames"][0] = document["results"]["names"][0] = f"p{number}"
        (folder / f"{number:03}").write_bytes(b"{" if number == 77 else encoded(document))
    done = site.run("import_replays", folder, check=False)
    assert done.stderr.startswith(f"{folder}/077: the file is cut off")
    links = {line.split(": ")[0][-3:]: slug_in(line) for line in done.stdout.splitlines()}
    assert list(links) == [f"{number:03}" for number in range(200) if number != 77]

    assert site.run("rebuild_index").stdout == "Indexed 199 episodes.\n"
    site.run("export_table", "--source", "imported", "--out", tmp_path / "all.csv")
    first_seats = pandas.read_csv(tmp_path / "all.csv").query("seat == 0")
    assert dict(first_seats[["policy", "episode"]].values) == {
        f"p{int(number)}": slug for number, slug in links.items()
    }
    text = site.run("export_table", "--search", "p150", "--rows", "exchange").stdout
    assert set(pandas.read_csv(io.StringIO(text)).episode) == {links["150"]}


def test_export_table_refuses_a_bad_filter_in_one_line(site):
    done = site.run("export_table", "--since", "yesterday", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: since: Enter a date such as 2026-01-31.\n"
