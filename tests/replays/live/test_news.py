import asyncio

from replays.live import news
from tests.benchmarks.servers import redis_server
from tests.programs import require_program
from tests.sites import free_port


async def test_the_listener_outlasts_a_redis_that_starts_late_and_restarts(settings, monkeypatch):
    require_program("redis-server", install="apt install redis-server")
    monkeypatch.setattr(news, "REJOIN_SECONDS", 0.1)
    port, heard = free_port(), set()
    settings.CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [f"redis://127.0.0.1:{port}"]},
        }
    }
    listener = asyncio.create_task(news.listen(heard.add))
    for slug in "started", "restarted":
        await news.announce("lost")
        await asyncio.sleep(0.3)
        with redis_server(port):
            async with asyncio.timeout(30):
                while slug not in heard:
                    await news.announce(slug)
                    await asyncio.sleep(0.05)
    listener.cancel()
    assert heard == {"started", "restarted"}
