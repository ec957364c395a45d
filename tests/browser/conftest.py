from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import programs

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with programs.running_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    store = tmp_path_factory.mktemp("demo") / "demo.db"
    with programs.serving(
        "demo", "--no-browser", "--no-live", "--db", f"sqlite:///{store}", SENSORSIFT_TZ="UTC"
    ) as (
        _,
        site,
    ):
        yield site


@pytest.fixture
def serve(address):
    """Start a server on the test's store, after stopping the one before."""
    with ExitStack() as servers:

        def serve():
            servers.close()
            return servers.enter_context(programs.serving("serve", "--db", address, "--tz", "UTC"))[1]

        yield serve


@pytest.fixture
def new_page(browser, serve):
    """Tabs that fail the test on a console error, or on a request to another host. They close before the server."""
    problems, contexts = [], []

    def check_host(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            problems.append(request.url)

    def new_page(own_cookies=False):
        if own_cookies or not contexts:
            contexts.append(
                browser.new_context(viewport={"width": 1366, "height": 768}, timezone_id="America/Lima")
            )
            contexts[-1].on("request", check_host)
            contexts[-1].on(
                "console", lambda message: message.type == "error" and problems.append(message.text)
            )
            contexts[-1].on("weberror", lambda error: problems.append(str(error.error)))
        return contexts[-1].new_page()

    yield new_page
    pages = [page for context in contexts for page in context.pages]
    failures = [page.url for page in pages if page.get_by_text("server's log").count()]
    for context in contexts:
        context.close()
    assert problems + failures == []


@pytest.fixture
def page(new_page):
    return new_page()
