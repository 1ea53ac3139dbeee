"""A real `kheplab ui` on a free port, and a user at a browser."""

import http.client
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

BROWSERS = "chromium", "chromium-browser", "google-chrome"
QUIET = "--disable-background-networking", "--disable-component-update", "--disable-quic"


def browser_path():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


class Server:
    def __init__(self, workspace):
        self.workspace = workspace
        self.start()

    def start(self):
        command = ["ui", "--no-browser", "--port", "0", "--workspace", self.workspace]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "kheplab", *command],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"KHEPLAB_LANG": "en"},
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.host, self.port, self.query = parts.netloc, parts.port, parts.query

    def stop(self, how=subprocess.Popen.terminate):
        how(self.process)
        complaints = self.process.communicate(timeout=60)[1]
        assert "Traceback" not in complaints, complaints

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(
            method, path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        return connection.getresponse()


class User:
    """One tab. It notes console errors, and requests that would leave the workbench."""

    def __init__(self, context, server, lab=""):
        self.page, self.complaints = context.new_page(), []
        self.page.on(
            "console", lambda note: note.type == "error" and self.complaints.append(note.text)
        )
        self.page.on("pageerror", lambda error: self.complaints.append(error))
        for event in "request", "websocket":
            self.page.on(event, lambda request: self._check(request.url, server))
        self.page.goto(f"http://{server.host}/{lab}?{server.query}")
        self.arrive()

    def _check(self, url, server):
        if urlsplit(url).scheme not in ("data", "blob") and urlsplit(url).netloc != server.host:
            self.complaints.append(url)

    def arrive(self):
        self.page.locator(".picture > *").first.wait_for(state="attached")

    def seen(self, role, name):
        return self.page.get_by_role(role, name=name, exact=True).locator("visible=true").first

    def press(self, name):
        self.seen("button", name).click()

    def tab(self, name):
        self.seen("tab", name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true").first

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Tab")

    def choose(self, label, option):
        self.page.locator(".q-select", has_text=label).locator("visible=true").first.click()
        self.seen("option", option).click()
        self.page.keyboard.press("Escape")
        self.page.get_by_role("listbox").wait_for(state="hidden")

    def item(self, menu, words):
        self.press(menu)
        return self.page.get_by_role("menuitem").filter(has_text=words).first

    def open(self, menu, words):
        """An item that leads to another desk."""
        with self.page.expect_navigation():
            self.item(menu, words).click()
        self.arrive()

    def upload(self, control, files):
        with self.page.expect_file_chooser() as chooser:
            control.click()
        listed = [
            {"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()
        ]
        chooser.value.set_files(listed)

    def download(self, name):
        with self.page.expect_download() as download:
            self.item("Download", name).click()
        self.page.get_by_role("menu").wait_for(state="hidden")
        return download.value.path().rename(download.value.path().with_name(name))

    def sees(self, words):
        self.page.get_by_text(words).locator("visible=true").first.wait_for()

    def script(self):
        self.press("Show as Python")
        self.sees("import kheplab")
        code = self.page.locator(".script").text_content()
        self.press("Close")
        self.page.locator(".script").wait_for(state="hidden")
        return code

    def point(self, x, y):
        """The pixel of a place, in mm, of a world 1 m square."""
        box = self.page.locator("canvas").bounding_box()
        return box["x"] + x * box["width"] / 1000, box["y"] + y * box["height"] / 1000

    def drag(self, start, end):
        self.page.mouse.move(*self.point(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(*end), steps=4)
        self.page.mouse.up()
