import os

import pytest

from engine.claude.gateway import Gateway
from engine.registry import GAMES
from tests.fake_claude import KEY

collect_ignore = [] if os.environ.get("TEST_LLAMA_URL") else ["test_llama.py"]


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]


@pytest.fixture
async def gateway(claude):
    gateway = Gateway(KEY, claude.url)
    yield gateway
    await gateway.close()
