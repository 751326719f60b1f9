import pytest

from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.needs import require


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "Chromium")
    with chromium() as running:
        yield running


@pytest.fixture
def tab(browser):
    def opened(size=(480, 270), **options):
        return Tab(browser, size, **options)

    yield opened
    for context in browser.contexts:
        context.close()
