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
    with programs.serving("demo", "--no-browser", "--db", f"sqlite:///{store}", SENSORSIFT_TZ="UTC") as (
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
def new_page(browser):
    """Tabs that fail the test on a console error, or on a request to another host."""
    problems = []
    context = browser.new_context(viewport={"width": 1366, "height": 768}, timezone_id="America/Lima")

    def check_host(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            problems.append(request.url)

    context.on("request", check_host)
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    yield context.new_page
    failures = [page.url for page in context.pages if page.get_by_text("server's log").count()]
    context.close()
    assert problems + failures == []


@pytest.fixture
def page(new_page):
    return new_page()
