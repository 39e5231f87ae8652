"""Sends one request through the SDK, and says what came of it. Slow to import."""

import asyncio
from dataclasses import replace
from typing import Annotated

import aiohttp
import anthropic
import httpx2
from anthropic.types.shared import ContractSpendLimitReachedError, EnforcedSpendLimitReachedError
from pydantic import BaseModel, Field

from engine.claude.calls import Answer, Outcome, storable
from engine.claude.prices import Usage
from engine.text import clip

CONNECT_SECONDS = 10
LONGEST_RESPONSE = 200_000
LONGEST_MESSAGE = 300
FREE = Usage()

Count = Annotated[int, Field(ge=0, lt=2**31)]


class Tokens(BaseModel):
    input_tokens: Count
    output_tokens: Count
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None


class Block(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    """What we need of a reply. The SDK's own type is not checked, and so takes any junk."""

    content: list[Block]
    stop_reason: str
    usage: Tokens


STOPS = {
    "end_turn": (Outcome.ANSWERED, ""),
    "max_tokens": (Outcome.CUT_OFF, "the model's reply was cut off"),
    "schema_enforcement_failed": (Outcome.UNUSABLE, "the model's reply did not fit the format"),
    "refusal": (Outcome.FAILED, "the model declined to answer"),
    "model_context_window_exceeded": (Outcome.FAILED, "the model's context window was full"),
}


class Api:
    def __init__(self, key: str, base_url: str | None, connections: int) -> None:
        self._key = key.strip()
        # With hundreds of calls out, aiohttp takes under half the CPU of the default transport.
        transport = anthropic.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=connections, keepalive_expiry=15)
        )
        # The SDK's own retries could be billed without a reservation.
        self._client = anthropic.AsyncAnthropic(
            api_key=self._key,
            base_url=base_url,
            http_client=transport,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        )

    async def close(self) -> None:
        await self._client.close()

    async def send(self, request: str, deadline: float) -> tuple[Answer, float]:
        """The answer, and for how many seconds the API asks to be left alone."""
        try:
            async with asyncio.timeout(deadline):
                response = await self._client.post(
                    "/v1/messages", content=request.encode(), cast_to=httpx2.Response
                )
        except TimeoutError:
            return Answer(Outcome.FAILED, "the model did not answer in time"), 0
        except anthropic.APIConnectionError as error:
            return self._unreachable(error), 0
        except anthropic.APIStatusError as error:
            answer = self._with_response(self._error(error), error.response)
            return answer, _retry_after(error.response) if answer.outcome is Outcome.BUSY else 0
        return self._with_response(_read(response), response), 0

    def _unreachable(self, error: anthropic.APIConnectionError) -> Answer:
        cause = error.__cause__ and error.__cause__.__cause__
        unsent = isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
        return Answer(
            Outcome.BUSY,
            "the API could not be reached",
            self._safe(error.message, LONGEST_MESSAGE),
            usage=FREE if unsent else None,
        )

    def _error(self, error: anthropic.APIStatusError) -> Answer:
        status = error.status_code
        said = self._safe(str(error.api_message or f"HTTP {status}"), LONGEST_MESSAGE)
        spent = isinstance(error, EnforcedSpendLimitReachedError | ContractSpendLimitReachedError)
        if spent or (status < 500 and status not in (408, 409, 429)):
            return Answer(Outcome.REJECTED, said, said, usage=FREE)
        final = error.response.headers.get("x-should-retry") == "false"
        trouble = {429: "is limiting our rate", 529: "is overloaded"}.get(status, "failed")
        why = f"the API {trouble} (HTTP {status})"
        return Answer(Outcome.FAILED if final else Outcome.BUSY, why, said, usage=FREE)

    def _with_response(self, answer: Answer, response: httpx2.Response) -> Answer:
        return replace(
            answer,
            response=self._safe(response.content.decode(errors="replace"), LONGEST_RESPONSE),
            request_id=self._safe(response.headers.get("request-id", ""), LONGEST_MESSAGE),
        )

    def _safe(self, text: str, limit: int) -> str:
        return storable(clip(text.replace(self._key, "[API key]"), limit))


def _read(response: httpx2.Response) -> Answer:
    try:
        message = Message.model_validate(response.json())
    except (ValueError, RecursionError):
        return Answer(Outcome.FAILED, "the API's response was not a message")
    outcome, why = STOPS.get(message.stop_reason, (Outcome.FAILED, "the model stopped early"))
    text = "".join(block.text for block in message.content if block.type == "text")
    tokens = message.usage
    usage = Usage(
        tokens.input_tokens,
        tokens.output_tokens,
        tokens.cache_creation_input_tokens or 0,
        tokens.cache_read_input_tokens or 0,
    )
    return Answer(outcome, why, text=storable(text), usage=usage)


def _retry_after(response: httpx2.Response) -> float:
    for header, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        try:
            return max(0.0, float(response.headers[header]) * unit)
        except (KeyError, ValueError):
            continue
    return 0
