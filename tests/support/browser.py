"""Published pages in real Chromium, drawing with its software WebGPU."""

import shutil
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.needs import require

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PHONE, PHONE_SIZES = {"has_touch": True, "is_mobile": True}, ((390, 664), (750, 340))
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WEBGPU = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
]


@contextmanager
def chromium():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=WEBGPU)


class Tab:
    """It notes each complaint in the console, and each request for anything but the page."""

    def __init__(self, browser, size, **options):
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        self.page.set_default_timeout(90_000)
        self.errors, self.requests = [], []
        self.page.on(
            "console", lambda m: m.type in ("error", "warning") and self.errors.append(m.text)
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda r: r.is_navigation_request() or self.requests.append(r.url))

    def open(self, path, link="time=0&hud=0"):
        self.page.goto(f"{path.as_uri()}#{link}")
        return self.settle()

    def settle(self, frame=None):
        for _ in range(1800):
            if self.errors or (frame or self.page).get_attribute("body", "data-state") == "ready":
                break
            self.page.wait_for_timeout(100)
        assert not self.errors, self.errors
        assert not [url for url in self.requests if not url.startswith("data:")]
        return self

    def pixels(self):
        return np.asarray(Image.open(BytesIO(self.page.screenshot())).convert("RGB"), int)

    def touch(self, kind, *points):
        """A real "touchStart", "touchMove" or "touchEnd", with each finger that is down."""
        if not hasattr(self, "_touches"):
            self._touches = self.page.context.new_cdp_session(self.page)
        fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        self._touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def swipe(self, starts, ends, steps=4):
        self.touch("touchStart", *starts)
        for points in np.linspace(starts, ends, steps + 1)[1:]:
            self.touch("touchMove", *points.tolist())
        self.touch("touchEnd")

    def barriers(self):
        """What axe-core finds in the way of a screen reader or the keyboard."""
        require(AXE.is_file(), "axe-core, which `npm install` brings")
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text('utf-8')} }} }}")
        found = self.page.evaluate("axe.run({ preload: false })")["violations"]
        return [(rule["id"], node["html"][:120]) for rule in found for node in rule["nodes"]]
