"""How a page starts in Chromium, while a server holds back the rest of it."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue

import numpy as np
import pytest

import enfilade as ef
from tests.support.browser import Tab

SIZE = (320, 180)
pytestmark = pytest.mark.slow


def panel(color, size, z):
    return ef.Object(ef.Rectangle(size), ef.Unlit(color), position=(0, 1.5, z))


@pytest.fixture(scope="module")
def scene():
    """The far room comes first in the list, and most of the page is its noise."""
    random = np.random.default_rng(0)
    noise = random.integers(0, 256, (400, 400, 4), np.uint8)
    specks = np.repeat(255 * random.integers(0, 2, (301, 203, 1), np.uint8), 3, axis=2)
    camera = ef.Camera((0, 1.6, 2), (0, 1.6, 0))
    far = ef.Room(
        panel((0.8, 0.2, 0.05), 5, -2),
        panel(ef.Texture(noise), 1, -2.5),
        name="Far",
        size=(6, 4, 6),
        camera=camera,
    )
    speckled = ef.Object(ef.Rectangle(), ef.Unlit(ef.Texture(specks)), position=(-2, 1.6, -2))
    near = ef.Room(speckled, name="Near", size=(6, 4, 6), camera=camera)
    plan = [["Far"], ["Near"]]
    return ef.Museum([far, near], plan=plan, start="Near", display="filmic", exposure=0.5)


@pytest.fixture(scope="module")
def text(scene, tmp_path_factory):
    ef.publish(scene, path := tmp_path_factory.mktemp("pages") / "page.html")
    return path.read_bytes()


@contextmanager
def arriving(browser, first, link):
    """A tab that has been sent the first piece of a page, and a way to send more. None ends it."""
    pieces = Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + first)
                while (piece := pieces.get()) is not None:
                    self.wfile.write(piece)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        tab = Tab(browser, SIZE)
        try:
            tab.page.goto(f"http://127.0.0.1:{server.server_port}/#{link}", wait_until="commit")
            yield tab, pieces.put
        finally:
            pieces.put(None)
            tab.page.context.close()


def error_of(tab, picture, rows=slice(None), columns=slice(None)):
    return np.abs(tab.pixels() - picture)[rows, columns].mean()


def test_a_still_shows_first_and_then_each_room_as_it_arrives(scene, text, browser):
    picture = ef.render(scene, SIZE, renderer="live").pixels
    doorway, speckled = (slice(75, 115), slice(148, 172)), (slice(78, 102), slice(70, 94))
    assert (picture[doorway][..., 0] > picture[doorway][..., 2] + 100).all()
    script, far_room = text.index(b"<script"), len(text) - 400_000
    with arriving(browser, text[:script], "time=0&hud=0") as (tab, send):
        page = tab.page
        page.wait_for_selector("#progress:has-text('Loading')")
        assert error_of(tab, picture, rows=slice(100)) < 4

        send(text[script:far_room])
        page.wait_for_selector("body[data-state=ready][data-doorways=stills]", state="attached")
        assert page.evaluate("document.readyState") == "loading"
        assert not page.is_visible("#progress")
        assert error_of(tab, picture, *doorway) < 10  # the still, through the display's curve again
        assert error_of(tab, picture, *speckled) < 5  # with mip levels that the page drew

        # One is held at the door, and told why.
        page.evaluate("location.hash = 'time=0'")
        page.keyboard.down("w")
        page.wait_for_selector("#progress:has-text('Loading Far')")
        assert 0.2 < page.evaluate("document.querySelector('progress').value") < 0.9
        page.keyboard.up("w")
        page.evaluate("location.hash = ''")
        page.wait_for_selector("#progress", state="hidden")
        page.evaluate("location.hash = 'time=0&hud=0'")

        send(text[far_room:])
        page.wait_for_selector("body[data-state=ready][data-doorways=live]", state="attached")
        assert error_of(tab.settle(), picture) < 2


def test_a_linked_room_shows_its_own_still_and_a_broken_download_is_told(text, browser):
    with arriving(browser, text[:-400_000], "room=Far&hud=0") as (tab, send):
        tab.page.wait_for_selector("#progress:has-text('Loading Far')")
        red, _, blue = tab.pixels()[90, 160]
        assert red > blue + 100
        send(None)
        tab.page.wait_for_selector("#why:has-text('Only part of the page arrived')")
        assert tab.page.locator("#poster").count() == 0
        assert tab.page.locator("#space-0 img").first.bounding_box()["width"] > 200
