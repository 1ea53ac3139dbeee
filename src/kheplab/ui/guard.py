"""Lets in only the browser that was given the workbench's address, and learns its language."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from kheplab.desk.workspace import MOST_UPLOADED_BYTES
from kheplab.i18n import LANGUAGES, _, chosen_language

LOOPBACK = "127.0.0.1"
FORM_ALLOWANCE = 100_000  # bytes of an upload that are not its files
LANGUAGE_COOKIE, YEAR = "kheplab-language", 365 * 24 * 3600
# Vue compiles its templates in the page, so scripts must be allowed to `eval`.
POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "connect-src 'self' ws://{host}; frame-ancestors 'none'"
)


class Guard:
    """ASGI middleware, for pages, uploads and the socket alike.

    The token comes in the address the first time, and in a cookie from then on. A browser sends
    that cookie from any page on this computer, whatever its port, so the Origin must be ours too.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token, self._cookie = app, token, f"kheplab-token-{port}"
        ending = "" if port == 80 else f":{port}"
        self._hosts = {LOOPBACK + ending, "localhost" + ending}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        language = _language_of(request)
        chosen_language.set(language)  # every task that the request starts inherits it
        if refusal := self._refusal(request):
            answer = refusal if scope["type"] == "http" else WebSocketClose()
            return await answer(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY.format(host=request.headers["host"])
                headers["Referrer-Policy"] = "same-origin"
                if headers.get("content-type", "").startswith("text/html"):
                    for cookie in (
                        f"{self._cookie}={self._token}",
                        f"{LANGUAGE_COOKIE}={language}; Max-Age={YEAR}",
                    ):
                        headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        offered = request.query_params.get("token", ""), request.cookies.get(self._cookie, "")
        if (
            host not in self._hosts
            or origin not in (None, f"http://{host}")
            or not any(
                secrets.compare_digest(one.encode(), self._token.encode()) for one in offered
            )
        ):
            message = _(
                "Open the workbench with the whole address that kheplab ui printed. It is a new "
                "one each time that it starts; your work is still there."
            )
            return PlainTextResponse(message, 403)
        # The server itself holds a body to the length that it declares.
        length = int(request.headers.get("content-length", 0))
        if length > MOST_UPLOADED_BYTES + FORM_ALLOWANCE or "transfer-encoding" in request.headers:
            return PlainTextResponse(too_large(), 413)
        return None


def too_large() -> str:
    return _("The files must be under {n} MB in all.", n=MOST_UPLOADED_BYTES // 10**6)


def _language_of(request: HTTPConnection) -> str:
    """That of the switch, or else of the last page shown, or else the browser's own."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = [request.query_params.get("language", ""), request.cookies.get(LANGUAGE_COOKIE, "")]
    wishes += [wish.strip()[:2] for wish in accepted]
    return next((wish for wish in wishes if wish in LANGUAGES), "en")
