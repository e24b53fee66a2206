"""One page and the questions that it may ask, served to this machine alone."""

import inspect
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, get_args, get_origin

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from firth.settings import checked
from firth.web.page import to_json

HOST = "127.0.0.1"
LONGEST_TEXT = 1000  # characters in one parameter

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}

Question = Callable[..., Any]  # its parameters are strings, or integers with a Range


def application(page: str, questions: Mapping[str, Question]) -> Starlette:
    """`/` is the page, and `/api/NAME?...` gives the answer to a question as JSON."""
    routes = [
        Route("/", lambda _: HTMLResponse(page, headers=_HEADERS)),
        *(Route(f"/api/{name}", _endpoint(question)) for name, question in questions.items()),
    ]
    # Another site could point a name of its own at this machine, and then read the answers.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(routes=routes, middleware=[hosts])


def listen(port: int | None, usual: int) -> socket.socket:
    """A socket on `port`. Without one it takes `usual`, so that links last, or else any free port."""
    if port is None:
        with suppress(OSError):
            return _listener(usual)
    try:
        return _listener(port or 0)
    except OSError as error:
        raise OSError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from None


def _listener(port: int) -> socket.socket:
    listener = socket.create_server((HOST, port))
    # Connections inherit this. Without it a short answer waits for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server(app: Starlette) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    )


def _endpoint(question: Question) -> Callable[[Request], Response]:
    signature = inspect.signature(question)

    def answer(request: Request) -> Response:
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return _reply({"error": "only this server's own page may ask"}, 403)
        try:
            given = signature.bind(**request.query_params).arguments
            arguments = {name: _parsed(signature.parameters[name], text) for name, text in given.items()}
        except (TypeError, ValueError) as error:
            return _reply({"error": str(error)}, 400)
        try:
            return _reply(question(**arguments))
        except (ValueError, KeyError, OSError) as error:  # a fair question, such as about an unknown word
            return _reply({"error": str(error), **getattr(error, "details", {})})

    return answer


def _parsed(parameter: inspect.Parameter, text: str) -> Any:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"{parameter.name} may have at most {LONGEST_TEXT:,} characters")
    kind = parameter.annotation
    whole = get_origin(kind) is Annotated and get_args(kind)[0] is int
    return checked(parameter.name, int(text) if whole and text.isdecimal() else text, kind)


def _reply(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, _HEADERS, "application/json")
