"""A stand-in for Anthropic's Messages API on loopback, for the real SDK to talk to.

    with FakeClaude(latency=0.1) as claude:
        claude.play(says("not JSON"), fails(529))  # the next replies; then legal moves again
        subprocess.run([...], env=os.environ | claude.environment)
        claude.requests[0].text

`python -m tests.fake_claude [LATENCY]` serves in a process of its own, and prints its URL.
"""

import asyncio
import json
import random
import socket
import sys
import threading
import time
import zlib
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

from aiohttp import web

KEY = "sk-ant-dummy-0123456789"
MODELS = {"claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2"}
FIELDS = {"model", "max_tokens", "system", "messages", "output_config"}
UNSUPPORTED = {
    *("maxItems", "uniqueItems", "contains", "minLength", "maxLength", "oneOf", "not"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Request:
    raw: bytes
    at: float = field(default_factory=time.monotonic)

    @cached_property
    def body(self):
        return json.loads(self.raw)

    @property
    def blocks(self):
        turns = self.body["messages"]
        return [*self.body["system"], *(block for turn in turns for block in turn["content"])]

    @property
    def text(self):
        """All that the model would read."""
        return "\n".join(block["text"] for block in self.blocks)

    @property
    def schema(self):
        return self.body["output_config"]["format"]["schema"]


# A reply is an async function from a `Request` to a response, or to None to hang up.


def says(text, *, stop_reason="end_turn", thinking=None, usage=None, **extra):
    async def reply(request):
        content = [] if text is None else [{"type": "text", "text": text}]
        if thinking is not None:
            content.insert(0, {"type": "thinking", "thinking": thinking, "signature": "s"})
        tokens = {"input_tokens": len(request.raw) // 4, "output_tokens": len(text or "") // 4 + 1}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": content}
        message |= {"model": request.body["model"], "stop_reason": stop_reason}
        return web.json_response(
            message | {"stop_sequence": None, "usage": usage or tokens} | extra
        )

    return reply


def moves(*, thinking=None, usage=None, **fields):
    """A legal move, always the same for the same request, but for the `fields` given."""

    async def reply(request):
        move = example(request.schema, request.schema, random.Random(zlib.crc32(request.raw)))
        text = json.dumps(move | fields, ensure_ascii=False)
        return await says(text, thinking=thinking, usage=usage)(request)

    return reply


def fails(status, message="something went wrong", *, code=None, headers=None):
    async def reply(request):
        error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
        if code:
            error["details"] = {"error_code": code}
        sent = {"retry-after-ms": "5"} if headers is None else headers
        return web.json_response({"type": "error", "error": error}, status=status, headers=sent)

    return reply


def junk(body, content_type="application/json"):
    async def reply(request):
        return web.Response(body=body, content_type=content_type)

    return reply


async def hangs(request):
    await asyncio.Event().wait()


async def hangs_up(request):
    return None


def example(schema, root, rng):
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root, rng)
    if "anyOf" in schema:
        return example(next(s for s in schema["anyOf"] if s.get("type") != "null"), root, rng)
    if "enum" in schema:
        return rng.choice([value for value in schema["enum"] if value not in (None, "")])
    kind = schema["type"]
    match kind if isinstance(kind, str) else kind[0]:
        case "object":
            return {name: example(part, root, rng) for name, part in schema["properties"].items()}
        case "array":
            return [example(schema["items"], root, rng) for _ in range(3)]
        case "string":
            return f"word{rng.randrange(10**9)}"
        case "boolean":
            return True
        case _:
            return 1


def schema_faults(schema):
    yield from (f"{name} is not supported" for name in UNSUPPORTED & schema.keys())
    if schema.get("minItems", 0) > 1:
        yield "minItems above 1 is not supported"
    if "anyOf" in schema and "type" in schema:
        yield "anyOf beside type is not supported"
    if not schema.get("$ref", "#/$defs/").startswith("#/$defs/"):
        yield "external and recursive references are not supported"
    if any(isinstance(value, dict | list) for value in schema.get("enum", ())):
        yield "enums of objects or arrays are not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "additionalProperties must be false"
    for part in (
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", ()),
        *([schema["items"]] if "items" in schema else ()),
    ):
        yield from schema_faults(part)


def request_faults(request):
    yield from (f"{name}: unknown or missing field" for name in request.body.keys() ^ FIELDS)
    if request.body["messages"][-1]["role"] != "user":
        yield "the conversation must end with a user message"
    if not all(block["text"].strip() for block in request.blocks):
        yield "text content blocks must be non-empty"
    if sum("cache_control" in block for block in request.blocks) > 4:
        yield "at most 4 blocks may have cache_control"
    yield from schema_faults(request.schema)


class FakeClaude:
    def __init__(self, latency=0.0, *, record=True):
        self.latency = latency
        self.default = moves()
        self.models = set(MODELS)
        self.requests = [] if record else deque(maxlen=0)
        self.in_flight = self.most_in_flight = self.served = 0
        self._script = deque()
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def play(self, *replies):
        """Answer the next requests with these, in order of arrival."""
        self._script.extend(replies)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self):
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, self._socket, backlog=4096).start()
        await self._closing.wait()
        await runner.cleanup()

    async def _handle(self, http):
        request = Request(await http.read())
        self.requests.append(request)
        self.served += 1
        request_id = f"req_{self.served}"
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            response = await self._choose(http, request)(request)
            await asyncio.sleep(request.at + self.latency - time.monotonic())
        finally:
            self.in_flight -= 1
        if response is None:
            http.transport.abort()
            return web.Response()
        response.headers["request-id"] = request_id
        return response

    def _choose(self, http, request):
        if (http.method, http.path) != ("POST", "/v1/messages"):
            return fails(404, "Not found")
        if http.headers.get("authorization") != f"Bearer {KEY}":
            return fails(401, "invalid API key")
        if "anthropic-version" not in http.headers or http.content_type != "application/json":
            return fails(400, "anthropic-version and a JSON body are required")
        if fault := next(request_faults(request), None):
            return fails(400, fault)
        if request.body["model"] not in self.models:
            return fails(404, f"model: {request.body['model']}")
        return self._script.popleft() if self._script else self.default


if __name__ == "__main__":
    with FakeClaude(*map(float, sys.argv[1:]), record=False) as claude:
        print(claude.url, flush=True)
        threading.Event().wait()
