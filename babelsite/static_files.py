"""Serves static files from a compressed copy in the data folder, made on the first start."""

import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from filelock import FileLock
from servestatic import ServeStaticASGI
from servestatic.compress import Compressor

YEAR = 365 * 24 * 3600


def with_static_files(application: Any) -> ServeStaticASGI:
    root = Path(settings.STATIC_ROOT)
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(root.parent / "collect.lock"):
        if not (root / ".collected").exists():
            _collect(root)
    return ServeStaticASGI(application, root=root, prefix=settings.STATIC_URL, max_age=YEAR)


def _collect(root: Path) -> None:
    for outdated in root.parent.iterdir():
        if outdated.is_dir():
            shutil.rmtree(outdated)
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=["*.map"])
    for path in [*root.rglob("*.js"), *root.rglob("*.css"), *root.rglob("*.svg")]:
        # Brotli takes seconds over the libraries' files, which no spectator loads.
        ours = (settings.STATICFILES_DIRS[0] / path.relative_to(root)).exists()
        list(Compressor(use_brotli=ours, use_zstd=False, quiet=True).compress(str(path)))
    (root / ".collected").touch()
