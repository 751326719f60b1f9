"""What the window shows until its first picture is ready: an emblem, and what is being prepared."""

import time

import pygame

from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.post.display import OVERLAY
from enfilade.post.draws import draw_passes
from enfilade.shading.inputs import Inputs
from enfilade.window.overlay import Contents, Overlay
from enfilade.window.sdl_window import SdlWindow, icon

_INTERVAL = 0.5  # seconds, after which it is drawn again, in case it was covered or resized


class Splash:
    def __init__(self, window: SdlWindow, overlay: Overlay) -> None:
        self._window, self._overlay, self._runner = window, overlay, Runner()
        self._message, self._due = "", 0.0

    def show(self, message: str) -> None:
        """Call it often: a window that takes no events is thought to have hung."""
        pygame.event.pump()
        if message == self._message and time.perf_counter() < self._due:
            return
        window, size = self._window, self._window.size
        contents = Contents(size, window.pixel_ratio, message=message)
        texels = self._overlay.draw_splash(contents, icon())
        layer = View(Texture("rgba8unorm", "TEXTURE_BINDING|COPY_DST", (*size, 1), data=[texels]))
        target = View(Texture(window.format, "RENDER_ATTACHMENT|COPY_SRC", (*size, 1)))
        (drawing,) = draw_passes([OVERLAY], Inputs.of(()), target, color=layer, overlay=layer)
        window.show()
        window.present(self._runner, drawing, size)
        self._message, self._due = message, time.perf_counter() + _INTERVAL
