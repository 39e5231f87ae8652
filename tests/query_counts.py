from django.db import connection
from django.test.utils import CaptureQueriesContext


def queries_for(client, url):
    """How many queries a page takes, once whatever is made on first use exists."""
    client.get(url)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
