"""How soon the museum's page is ready, against a page of its hall alone, in Chromium's software.

Each is opened in a new browser, so that nothing has been compiled, and they take turns.
"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Result

import enfilade as ef
from enfilade import museum

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SOFTWARE = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
]
REPEATS = 3


def seconds_until_ready(path: Path) -> float:
    from playwright.sync_api import sync_playwright  # which no other benchmark needs

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=SOFTWARE)
        page = browser.new_page(viewport={"width": 640, "height": 360})
        start = time.perf_counter()
        page.goto(path.as_uri(), wait_until="commit")
        page.wait_for_selector("body[data-state=ready]", state="attached", timeout=300_000)
        return time.perf_counter() - start


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        pages = [Path(folder, f"{name}.html") for name in ("museum", "hall")]
        for path in pages:
            ef.publish(museum.scene(path.stem), path, progress=False)
        runs = [[seconds_until_ready(path) for path in pages] for _ in range(REPEATS)]
        whole, hall = map(statistics.median, zip(*runs, strict=True))
        note = (
            f"That is {whole / hall:.2f} of its time, from {pages[0].stat().st_size / 1e6:.1f} MB."
        )
        yield Result("The museum's page, until ready", "its hall", whole, hall, note)
