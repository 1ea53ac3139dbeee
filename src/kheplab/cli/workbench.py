"""`kheplab ui`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from kheplab import defaults
from kheplab.console import warn
from kheplab.i18n import _


def ui(
    port: Annotated[
        int | None, Option(help=_("Listen on this port; by default, on any that is free."))
    ] = None,
    browser: Annotated[bool, Option(help=_("Open the address in a browser."))] = True,
    workspace: Annotated[Path, Option(help=_("The folder in which your work is kept."))] = Path(
        defaults.WORKSPACE
    ),
) -> None:
    from kheplab.ui.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        message = _(
            "The workbench is at that address, and Ctrl-C ends it. Your work is saved in {folder}",
            folder=workspace.expanduser().resolve(),
        )
        warn(message, style="")
        if browser:  # a browser that runs in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(workspace, port, ready)
