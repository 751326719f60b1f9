"""A real window on a virtual screen, driven with real key presses."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab


def until(condition, what, patience=60):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never saw {what}"
        time.sleep(0.1)
    return result


@contextmanager
def virtual_screen():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Window:
    def __init__(self, display, folder, *arguments, ready=" fps"):
        self.display, self.log, self.ready = display, folder / "log.txt", ready
        self.env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        with self.log.open("w") as log:
            command = [sys.executable, "-m", "enfilade", *map(str, arguments), "--size", "480x320"]
            self.process = subprocess.Popen(
                command, cwd=folder, env=self.env, stdout=log, stderr=log
            )

    def __enter__(self):
        try:
            self.wait_for_text(self.ready)
        except BaseException:
            self.__exit__()
            raise
        self.id = self.do("search", "--class", "enfilade").split()[-1]
        self.do("windowmove", self.id, 0, 0, "windowfocus", self.id, "mousemove", 240, 200)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def do(self, *words):
        return subprocess.check_output(["xdotool", *map(str, words)], env=self.env, text=True)

    def pixels(self, size=(480, 320)):
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.display), int)

    def wait_for_text(self, text):
        def is_there():
            assert self.process.poll() is None, self.log.read_text()
            return text in self.log.read_text()

        until(is_there, text)
