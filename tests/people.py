"""A person who uses a running site, as a browser with no script would."""

import re
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener


class Person:
    def __init__(self, site, name):
        self._opener = build_opener(HTTPCookieProcessor(CookieJar()))
        self.site = site
        self.submit(site.run("invite", name).stdout.strip().removeprefix(site.url))

    def submit(self, path, **fields):
        """Opens a page, sends its form, and returns the page that follows."""
        form = self._read(path)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
        return self._read(path, urlencode(fields | {"csrfmiddlewaretoken": token}).encode())

    def new_token(self):
        return re.search(r"babelsite_[\w-]{43}", self.submit("/account/", name="test"))[0]

    def _read(self, path, data=None):
        with self._opener.open(self.site.url + path, data, timeout=30) as response:
            return response.read().decode()
