import signal
import socket
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.benchmarks.servers import server
from tests.sites import wait_until
from tests.spectators import PATIENCE, ending, texts, watch

TOY = "tests.babelsite.toy_server"
MB = 2**20


@pytest.fixture(scope="module")
def toy():
    with server(TOY, "100") as running:
        yield running


def opened(toy, **options):
    return watch(f"ws://127.0.0.1:{toy.port}/", max_size=None, **options)


def stalled(toy):
    """A socket that reads no more than the test asks for."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    narrow.connect(("127.0.0.1", toy.port))
    return opened(toy, sock=narrow, max_queue=1)


def http(toy):
    return closing(HTTPConnection("127.0.0.1", toy.port, timeout=PATIENCE))


def test_frames_of_every_length_class_arrive_whole(toy):
    sizes = [1, 125, 126, 65535, 65536]
    with opened(toy) as client:
        client.send(" ".join(map(str, sizes)))
        assert [len(client.recv(PATIENCE).encode()) for _ in sizes] == sizes


def test_frames_are_not_compressed_though_the_client_offers_it(toy):
    with opened(toy, compression="deflate") as client:
        assert "Sec-WebSocket-Extensions" not in client.response.headers


def test_a_slow_reader_gets_its_whole_backlog_in_order_before_the_close(toy):
    sizes = [100_000 + extra for extra in range(30)]
    with stalled(toy) as client:
        client.send(" ".join(map(str, sizes)))
        client.send("close")
        time.sleep(2.5)
        assert [len(text.encode()) for text in texts(client)] == sizes
        assert (ending(client), client.close_reason) == (1000, "as asked")


def test_a_frame_sent_behind_a_backlog_waits_its_turn(toy):
    with stalled(toy) as client:
        for count in range(135):
            if count < 120:
                client.send(str(50_000 + count))
            if count >= 15:
                assert len(client.recv(PATIENCE).encode()) == 50_000 + count - 15


def test_a_stalled_reader_is_dropped_and_delays_nobody(toy):
    with stalled(toy) as slow, opened(toy) as quick:
        for order in [*["500000"] * 20, "close"]:
            with suppress(ConnectionClosed):
                slow.send(order)
            quick.send("3")
            assert quick.recv(PATIENCE) == "éx"
        assert len(list(texts(slow))) < 20
        assert ending(slow) == 1006


def test_a_download_waits_for_its_reader(toy):
    memory = toy.memory
    with http(toy) as client:
        client.request("GET", "/download")
        response = client.getresponse()
        time.sleep(0.5)
        assert toy.memory - memory < 30 * MB
        assert sum(map(len, iter(lambda: response.read(MB), b""))) == 200 * MB


def test_a_download_that_breaks_halfway_fails(toy):
    with http(toy) as client:
        client.request("GET", "/broken")
        with pytest.raises(ConnectionError):
            client.getresponse().read()


def test_an_incoming_frame_past_the_limit_closes_the_socket(toy):
    with opened(toy) as client:
        client.send("1".ljust(4096))
        assert client.recv(PATIENCE) == "x"
        client.send("1".ljust(4097))
        assert list(texts(client)) == []
        assert ending(client) == 1009


def test_a_body_at_the_limit_is_read(toy):
    with http(toy) as client:
        client.request("POST", "/", bytes(32 * MB))
        assert int(client.getresponse().read()) == 32 * MB


def test_a_body_declared_too_long_is_refused_before_it_is_sent(toy):
    with http(toy) as client:
        client.request("POST", "/", headers={"Content-Length": str(32 * MB + 1)})
        response = client.getresponse()
        assert (response.status, response.read()) == (413, b"A request may hold at most 32 MB.\n")


def test_a_chunked_body_is_cut_off_at_the_limit(toy):
    with http(toy) as client:
        with suppress(ConnectionError):
            client.request("POST", "/", (bytes(MB) for _ in range(33)))
        assert client.sock.recv(100).startswith(b"HTTP/1.1 413")


def test_hundreds_can_connect_while_the_server_is_busy(toy):
    with ExitStack() as stack:
        toy.process.send_signal(signal.SIGSTOP)
        stack.callback(toy.process.send_signal, signal.SIGCONT)
        crowd = [
            stack.enter_context(socket.create_connection(("127.0.0.1", toy.port), timeout=0.9))
            for _ in range(120)
        ]
        toy.process.send_signal(signal.SIGCONT)
        crowd[-1].settimeout(PATIENCE)
        crowd[-1].sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert crowd[-1].recv(100).startswith(b"HTTP/1.1 200")


def test_past_the_limit_on_sockets_a_new_one_is_refused_until_one_leaves():
    def admitted():
        with suppress(InvalidStatus), opened(toy):
            return True

    with server(TOY, "2") as toy, opened(toy):
        with opened(toy), pytest.raises(InvalidStatus, match="503"), opened(toy):
            pass
        wait_until(admitted)


def test_sigterm_lets_the_job_clean_up_and_tells_sockets_to_come_back():
    with server(TOY, "2") as toy, opened(toy) as client, http(toy) as unfinished:
        unfinished.request("POST", "/", headers={"Content-Length": "1"})
        toy.process.terminate()
        assert ending(client) == 1012
        assert toy.process.stdout.read() == "the job began\nthe job cleaned up\n"
        assert toy.process.wait(PATIENCE) == 0
