import os

from django.core.asgi import get_asgi_application

from babelsite.static_files import with_static_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "babelsite.settings")
application = with_static_files(get_asgi_application())
