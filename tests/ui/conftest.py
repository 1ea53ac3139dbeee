import pytest
from workbench import QUIET, Server, User, browser_path

PATIENCE = 60_000  # ms; a first run compiles


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "José's work")
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    if not browser_path():
        pytest.skip("there is no Chromium on the PATH to drive the workbench with")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path(), args=QUIET)


@pytest.fixture
def visit(browser, server):
    """Opens a tab at 1366×768. At the end, none may have had an error or asked the network."""
    contexts, users = {}, []

    def open_tab(lab="", locale="en-GB"):
        if locale not in contexts:
            size = {"width": 1366, "height": 768}
            contexts[locale] = browser.new_context(viewport=size, locale=locale)
            contexts[locale].set_default_timeout(PATIENCE)
        users.append(User(contexts[locale], server, lab))
        return users[-1]

    yield open_tab
    for context in contexts.values():
        context.close()
    assert [complaint for user in users for complaint in user.complaints] == []
