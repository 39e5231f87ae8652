import os

from django.core.asgi import get_asgi_application

from babelsite.static_files import with_static_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "babelsite.settings")
pages = with_static_files(get_asgi_application())

from replays.live.sockets import with_sockets  # noqa: E402  (its models need Django set up)

application = with_sockets(pages)
