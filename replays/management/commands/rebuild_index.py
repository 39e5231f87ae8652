from typing import Any

from engine.text import counted
from replays.management.base import SiteCommand
from replays.management.terminal import progress_bar
from replays.models.episodes import Episode
from replays.services.index import episode_reindex


class Command(SiteCommand):
    help = "Derive the library's search index and pooled counts again from the logs."

    def handle(self, **options: Any) -> None:
        ids = list(Episode.objects.values_list("id", flat=True))
        with progress_bar() as progress:
            for episode_id in progress.track(ids, description="Indexing"):
                episode_reindex(episode_id=episode_id)
        print(f"Indexed {counted(len(ids), 'episode')}.")
