"""`kheplab ui`: starts the web server, and saves the desks while it runs."""

import asyncio
import secrets
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui
from nicegui.language import Language

from kheplab import defaults
from kheplab.checks import whole_number
from kheplab.desk.network import NetworkDesk
from kheplab.desk.notices import route_notices
from kheplab.desk.office import Office
from kheplab.desk.rehearsal import rehearse
from kheplab.desk.robot import RobotDesk
from kheplab.desk.workspace import Workspace
from kheplab.errors import InputError
from kheplab.formats.files import PathLike
from kheplab.i18n import _, language
from kheplab.ui.guard import LOOPBACK, Guard
from kheplab.ui.network.screen import network_lab
from kheplab.ui.page import open_page
from kheplab.ui.robot.screen import robot_lab

HERE = Path(__file__).parent
SAVE_INTERVAL = 0.3  # seconds
PATIENCE = 30  # seconds for which a silent browser keeps its page
WIDGET_LANGUAGES: dict[str, Language] = {"en": "en-US", "es": "es"}


class _Route(ui.page):
    def resolve_language(self) -> Language:
        return WIDGET_LANGUAGES[language()]


def serve(folder: PathLike, port: int | None, ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C. `ready` is told the address. With no `port`, any free one will do."""
    with _listening(port) as listener:
        office, token = Office(Workspace(folder)), secrets.token_urlsafe(24)
        tempfile.tempdir = str(office.workspace.scratch_folder)  # large uploads pass through it
        rehearse()
        route_notices()
        site, port = _site(office), listener.getsockname()[1]
        site.add_middleware(Guard, port=port, token=token)
        app.on_startup(lambda: ready(f"http://{LOOPBACK}:{port}/?token={token}"))
        settings = uvicorn.Config(
            site, log_level="error", timeout_graceful_shutdown=1, ws_per_message_deflate=False
        )
        with suppress(KeyboardInterrupt):  # the usual way to end it
            uvicorn.Server(settings).run([listener])


def _site(office: Office) -> FastAPI:
    @_Route("/")
    async def robot_page() -> None:
        await open_page(office, RobotDesk, robot_lab)

    @_Route("/networks")
    async def network_page() -> None:
        await open_page(office, NetworkDesk, network_lab)

    async def save_changes() -> None:
        for desk in office.open_desks():
            await asyncio.to_thread(desk.write, desk.snapshot())

    app.timer(SAVE_INTERVAL, save_changes)
    app.on_shutdown(office.close)
    ui.add_css(HERE / "style.css", shared=True)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="kheplab",
        favicon=HERE / "icon.svg",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=PATIENCE,
        gzip_middleware_factory=None,  # it only costs time on one computer
        show_welcome_message=False,
    )
    return site


def _listening(port: int | None) -> socket.socket:
    try:
        wanted = defaults.UI_PORT if port is None else whole_number("--port", port, 0, 65_535)
        listener = socket.create_server((LOOPBACK, wanted))
    except OSError as problem:
        if port is None:
            return _listening(0)
        message = _(
            "Cannot listen on port {port}: {why}. Choose another, or leave --port out.",
            port=port,
            why=problem.strerror,
        )
        raise InputError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # frames must not wait
    return listener
