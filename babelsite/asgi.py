import os
from typing import cast

from django.core.asgi import get_asgi_application

from replays.live.asgi_types import Application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "babelsite.settings")
pages = cast(Application, get_asgi_application())

# These import models, which need Django set up.
from babelsite.rush import in_turns, with_shared_answers  # noqa: E402
from babelsite.static_files import with_static_files  # noqa: E402
from replays.live.sockets import with_sockets  # noqa: E402

application = with_sockets(with_static_files(with_shared_answers(in_turns(pages))))
