"""A chat service behind a URL, and whose fault each of its failures is."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from http.cookiejar import CookieJar
from itertools import chain
from ssl import SSLContext
from typing import Any
from uuid import uuid4

import httpx2

from twentyfold_core.printable import printable
from twentyfold_core.redaction import Passwords, keys_in_url, redacted_command, redacted_url
from twentyfold_proxy.transport.guard import is_loopback
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.chat.replies import parsed, read_response
from twentyfold_runner.agents.chat.service import ChatService, Request, Send, TurnDropped, TurnLost
from twentyfold_runner.agents.chat.template import Post, Template
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply

WAITS = (0.25, 0.5, 1.0, 2.0)
"""Seconds before each new try of a request that the service did not take: it was not reached, or said 429."""
MAX_BYTES = 16 * 2**20
_LONGEST_WAIT = 60
_CONNECT_SECONDS = 10
_DYING_SECONDS = 0.25
"""How long a process that is going down may listen after it has closed a connection."""
_SHOWN = 600
_GATEWAY_GAVE_UP = (408, 502, 504, 520, 524)
_WRONG_KEY_OR_ROUTE = (401, 403, 404, 405)


class HttpService(ChatService):
    """`chat:URL` or `chat:FILE.toml`."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self.replicas, self.fields = len(template.turn.urls), template.placeholders
        urls = [*template.turn.urls, *(template.start.urls if template.start else ())]
        self.secrets = Passwords(urls, [*template.variables.values(), *chain.from_iterable(map(keys_in_url, urls))])
        self.answered: set[int] = set()
        """The replicas that have answered."""

    def settings(self) -> dict[str, Any]:
        return {"chat_template": self.template.version}

    def begin(self, replica: int, context: AgentContext) -> Send:
        return _Conversation(self, replica, context).send

    @cached_property
    def tls(self) -> SSLContext:
        """Made once, since loading the certificates is slow."""
        return httpx2.create_ssl_context()

    async def wait_until_up(self, seconds: float, note: Callable[[str], None]) -> None:
        deadline = time.monotonic() + seconds
        for written in self.template.turn.urls:
            url = httpx2.URL(self.template.text(written, {}))
            if not await _is_listening(url):
                note(f"Waiting up to {seconds:g} seconds for {redacted_url(written)}. You can start it now.")
            while time.monotonic() < deadline and not await _is_listening(url):
                await asyncio.sleep(0.1)


async def _is_listening(url: httpx2.URL) -> bool:
    with suppress(OSError):
        async with asyncio.timeout(1):
            _, writer = await asyncio.open_connection(url.host, url.port or (443 if url.scheme == "https" else 80))
        writer.close()
        return True
    return False


class _Conversation:
    """One conversation with one replica: its cookies, and whatever the service has handed out."""

    def __init__(self, service: HttpService, replica: int, context: AgentContext) -> None:
        self._service, self._template, self._replica, self._meter = service, service.template, replica, context.meter
        self._who = f"The agent at {redacted_url(service.template.turn.urls[replica])}"
        self._cookies = CookieJar()
        self._kept: dict[str, Any] | None = None

    async def send(self, request: Request) -> str:
        template, values = self._template, {**asdict(request), "uuid": str(uuid4())}
        if self._kept is None:
            self._kept = await self._start(values)
        content_type, body = await self._post(template.turn, values | self._kept)
        reading = read_response(template, content_type, body)
        if reading.error:
            raise self._crashed(f"failed: {self._shown(json.dumps(reading.error))}")
        # From a service that has shown the right shape, no text is an empty reply. Stopping would give it another try.
        if reading.reply is None and not (reading.is_blank and self._has_answered):
            wanted = (
                '{"reply": TEXT} or plain text' if template.takes_plain_text else f"text at {template.reply.source}"
            )
            raise self._wrong_shape(wanted.strip(), body)
        # An id that is handed out once holds for the whole conversation. Anything else holds for one turn.
        self._kept = {name: value for name, value in self._kept.items() if name == "conversation"} | reading.kept
        if "conversation" in template.kept:
            self._check_id(self._kept["conversation"], template.kept["conversation"].source, body)
        self._service.has_answered = True
        self._service.answered.add(self._replica)
        return self._service.secrets.hide_in_result(reading.reply or "")

    async def _start(self, values: dict[str, Any]) -> dict[str, Any]:
        template = self._template
        if template.start is None:
            return {"conversation": None} if "conversation" in template.kept else {}
        _, body = await self._post(template.start, values)
        if template.started is None:
            return {"conversation": values["conversation"]}
        return {"conversation": self._check_id(template.started.find(parsed(body)), template.started.source, body)}

    def _check_id(self, found: Any, source: str, body: bytes) -> Any:
        if not isinstance(found, str | int) or not re.fullmatch(r"[!-~]{1,2000}", str(found)):
            raise self._wrong_shape(f"the conversation's id at {source}", body)
        return found

    async def _post(self, post: Post, values: dict[str, Any]) -> tuple[str, bytes]:
        """The response's type and body. A request that the service may have acted on is never sent again."""
        waits = list(WAITS)
        while True:
            try:
                response, body = await self._request(post, values)
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
                if not waits:
                    raise self._down(f"cannot be reached ({self._shown(error)}).") from None
                asked = ""
            except (httpx2.LocalProtocolError, httpx2.InvalidURL, UnicodeError) as error:
                raise SetupError(f"{self._who} cannot be sent this request: {self._shown(error)}") from None
            except httpx2.RequestError as error:
                raise await self._broken_off(error, post, values) from None
            else:
                if response.is_success:
                    return response.headers.get("content-type", ""), body
                if response.status_code != 429 or not waits:
                    raise self._blame(response.status_code, body)
                asked = response.headers.get("retry-after", "")
            usual = waits.pop(0)
            self._meter.begin()
            await asyncio.sleep(min(int(asked), _LONGEST_WAIT) if re.fullmatch(r"[0-9]{1,9}", asked) else usual)
            self._meter.end(lost=True)

    async def _request(self, post: Post, values: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        template, url = self._template, self._url(post, values)
        headers = httpx2.Headers(values["headers"])
        headers.update({name: str(value).strip() for name, value in template.filled(template.headers, values).items()})
        # A connection of its own: one that was kept could be closed under us, which would look like a lost turn.
        async with (
            httpx2.AsyncClient(
                cookies=self._cookies,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                verify=self._service.tls,
                trust_env=not is_loopback(url.host),
            ) as client,
            client.stream("POST", url, headers=headers, json=template.filled(post.body, values)) as response,
        ):
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise self._wrong_shape(f"a response of at most {MAX_BYTES // 2**20} MiB", bytes(body))
            return response, bytes(body)

    async def _broken_off(self, error: Exception, post: Post, values: dict[str, Any]) -> Exception:
        """A service that crashes in the middle of a streamed reply cannot answer 500, and can only hang up."""
        what = f"broke its connection off ({self._shown(error)})"
        await asyncio.sleep(_DYING_SECONDS)
        if not await _is_listening(self._url(post, values)):
            return self._down(f"{what}.", TurnLost)
        if not self._has_answered:
            return SetupError(f"{self._who} {what}.\nIt has not answered once. Check its address, and its own log.")
        return TurnDropped(f"{self._who} {what} and is still up, so it may have crashed. Check its own log.")

    def _url(self, post: Post, values: dict[str, Any]) -> httpx2.URL:
        return httpx2.URL(self._template.text(post.urls[self._replica], values, in_url=True))

    def _crashed(self, said: str) -> AgentStopped:
        return AgentStopped("agent_crash", f"{self._who} {said} (for the cause, see the service's own log)")

    def _blame(self, status: int, body: bytes) -> Exception:
        said = f"answered {status}: {self._shown(body)}"
        if status == 500:
            return self._crashed(said)
        if status in _GATEWAY_GAVE_UP:
            return self._down(said, TurnLost)
        if status > 500 or status == 429:
            return self._down(said)
        if status in _WRONG_KEY_OR_ROUTE or not self._has_answered:
            return SetupError(f"{self._who} {said}\nCheck its address, its key, and the request that it expects.")
        return UnknownReply(f"{self._who} {said}")

    def _down(self, what: str, kind: type[ProviderError] = ProviderError) -> Exception:
        if self._has_answered:
            return kind(f"{self._who} {what}")
        return SetupError(f"{self._who} {what}\nIt has not answered once. Is it running?")

    @property
    def _has_answered(self) -> bool:
        service = self._service
        return service.has_answered if service.replicas == 1 else self._replica in service.answered

    def _wrong_shape(self, wanted: str, body: bytes) -> SetupError:
        advice = "A file given as chat:FILE.toml says, under [response], where to look."
        return SetupError(f"{self._who} was to send {wanted}, but sent: {self._shown(body)}\n{advice}")

    def _shown(self, what: object) -> str:
        """The start of a body or an error, without secrets."""
        text = what[: 2**16].decode(errors="replace") if isinstance(what, bytes) else str(what) or type(what).__name__
        text = printable(redacted_command(self._service.secrets.hide(text))).strip()
        return f"{text[:_SHOWN]}..." if len(text) > _SHOWN else text or "(nothing)"
