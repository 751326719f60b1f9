"""The operating system's window, through SDL, and presenting frames in it.

Where the driver allows, the last render pass draws into the window's own swap chain, as a WebGPU
surface. Elsewhere the frame is read back and copied to the window by pygame.
"""

import os
import sys
from contextlib import suppress
from ctypes import CDLL, Structure, byref, c_int, c_uint8, c_void_p
from pathlib import Path
from typing import Any

import pygame

from enfilade.errors import NoDisplayError
from enfilade.gpu.adapters import chosen_adapter, quiet_drivers
from enfilade.gpu.descriptors import RenderPass
from enfilade.gpu.runner import Runner
from enfilade.gpu.surface import Surface

_NO_DISPLAY = "There is no display to open a window on. Use `publish` for a web page, or `render`."
_PLATFORMS = {1: "windows", 2: "x11", 4: "cocoa", 6: "wayland"}  # SDL_SYSWM_TYPE


class _WindowManagerInfo(Structure):
    """SDL_SysWMinfo. On Linux the handles are the display and the window; elsewhere, the window."""

    _fields_ = (("version", c_uint8 * 3), ("subsystem", c_int), ("handles", c_void_p * 16))


class SdlWindow:
    def __init__(self, title: str, size: tuple[int, int] | None) -> None:
        os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # points and pixels, as on macOS
        os.environ["SDL_VIDEO_X11_WMCLASS"] = "enfilade"
        os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
        try:
            with quiet_drivers():
                pygame.display.init()
        except pygame.error:
            raise NoDisplayError(_NO_DISPLAY) from None
        if pygame.display.get_driver() in ("offscreen", "dummy", "evdev"):
            pygame.display.quit()
            raise NoDisplayError(_NO_DISPLAY)
        if pygame.display.get_driver() == "x11":
            # SDL would otherwise start OpenGL on the window, and wgpu abort when it came to it.
            os.environ["SDL_FRAMEBUFFER_ACCELERATION"] = "0"
        pygame.font.init()
        adapter = chosen_adapter()

        size = size or _default_size(adapter.is_software)
        self._window = pygame.Window(title, size, resizable=True, allow_high_dpi=True, hidden=True)
        self.is_open, self.has_mouse = True, False
        self._window.set_icon(icon())
        self._window.minimum_size = (min(size[0], 160), min(size[1], 90))
        # pygame does not pass on a window's size in pixels or its display, but its SDL will.
        windows_dll = Path(pygame.__file__).with_name("SDL2.dll")
        library = windows_dll if sys.platform == "win32" else pygame.base.__file__
        self._sdl = CDLL(str(library))
        self._sdl.SDL_GetWindowFromID.restype = c_void_p
        self._pointer = c_void_p(self._sdl.SDL_GetWindowFromID(self._window.id))

        handles = self._handles() if adapter.can_present else None
        self._surface = Surface.open(handles, self.size) if handles else None
        self.format = self._surface.format if self._surface else "rgba8unorm"
        self.present_mode = "straight to the screen" if self._surface else "by copying frames"

    def show(self) -> None:
        """It is hidden at first, until there is something to put in it."""
        self._window.show()

    def close(self) -> None:
        if self._surface:
            self._surface.close()
        self._window.destroy()
        pygame.display.quit()

    @property
    def size(self) -> tuple[int, int]:
        """In real pixels, of which a dense display has several to a point."""
        width, height = c_int(), c_int()
        self._sdl.SDL_GetWindowSizeInPixels(self._pointer, byref(width), byref(height))
        return max(width.value, 1), max(height.value, 1)

    @property
    def pixel_ratio(self) -> float:
        """Pixels to a point. The mouse is measured in points."""
        return self.size[0] / max(self._window.size[0], 1)

    def capture_mouse(self, is_captured: bool) -> None:
        self.has_mouse = self._window.grab_mouse = is_captured
        pygame.mouse.set_relative_mode(is_captured)

    def show_crosshair_cursor(self, is_shown: bool) -> None:
        with suppress(pygame.error):  # a system may have no such cursor
            crosshair, arrow = pygame.SYSTEM_CURSOR_CROSSHAIR, pygame.SYSTEM_CURSOR_ARROW
            pygame.mouse.set_cursor(crosshair if is_shown else arrow)

    def present(self, runner: Runner, last_pass: RenderPass, size: tuple[int, int]) -> None:
        """Run a pass that draws in the window's `format`, and put the result on the screen."""
        assert last_pass.color
        if self._surface is None:
            runner.run([last_pass])
            pixels = runner.read_texture(last_pass.color.texture)
            self._window.get_surface().blit(pygame.image.frombuffer(pixels.data, size, "RGBX"))
            self._window.flip()
        elif (view := self._surface.next_view(size)) is not None:
            runner.stand_in(last_pass.color, view)
            runner.run([last_pass])
            self._surface.present()

    def _handles(self) -> dict[str, Any] | None:
        info = _WindowManagerInfo()
        self._sdl.SDL_GetVersion(info.version)
        if not self._sdl.SDL_GetWindowWMInfo(self._pointer, byref(info)):
            return None
        platform = _PLATFORMS.get(info.subsystem)
        if platform in ("x11", "wayland"):
            return {"platform": platform, "display": info.handles[0], "window": info.handles[1]}
        return {"window": info.handles[0]} if platform else None


def _default_size(is_software: bool) -> tuple[int, int]:
    """Two thirds of the desktop; less if the processor has to draw every pixel."""
    width, height = pygame.display.get_desktop_sizes()[0]
    rows = min(2 * height // 3, width // 2, 540 if is_software else height)
    return rows * 16 // 9, rows


def icon() -> pygame.Surface:
    """Doorways within doorways."""
    icon = pygame.Surface((64, 64))
    for inset, color in ((0, "#1d2b3a"), (9, "#146a72"), (17, "#d98a4a"), (24, "#ffe9c0")):
        icon.fill(color, (inset, inset, 64 - 2 * inset, 64 - inset * 1.5))
    return icon
