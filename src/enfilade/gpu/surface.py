"""A window's surface, or swap chain: textures that the GPU draws to, and the system then shows.

A window's native handles go in. For each frame a texture view comes out, to draw and present.
"""

from typing import Any

import wgpu

from enfilade.gpu.adapters import chosen_adapter, device, device_errors, quiet_drivers


class Surface:
    def __init__(self, context: Any) -> None:
        self._context, self._device = context, device()
        preferred: str = context.get_preferred_format(chosen_adapter().native)
        # The display's curve is already applied, so the window must not apply another.
        self.format = preferred.removesuffix("-srgb")
        context.configure(device=self._device, format=self.format)

    @staticmethod
    def open(handles: dict[str, Any], size: tuple[int, int]) -> "Surface | None":
        """A surface on a window, or None if the adapter cannot draw to it, as over remote X.

        `handles` has the "window" and, on Linux, its "platform" and "display".
        """
        try:
            with quiet_drivers():
                context = wgpu.gpu.get_canvas_context(handles)
                context.set_physical_size(*size)
                # Configuring a surface for an adapter that cannot reach it aborts, so ask first.
                able = (
                    wgpu.gpu.request_adapter_sync(canvas=context, power_preference=power).info
                    for power in ("high-performance", "low-power")
                )
                return Surface(context) if chosen_adapter().native.info in able else None
        except (RuntimeError, ValueError, wgpu.GPUError):
            return None

    def next_view(self, size: tuple[int, int]) -> Any:
        """What to draw the next frame to, or None while the window is hidden or changing."""
        self._context.set_physical_size(*size)
        with device_errors(self._device):
            try:
                return self._context.get_current_texture().create_view()
            except wgpu.DrawCancelled:
                return None

    def present(self) -> None:
        with device_errors(self._device):
            self._context.present()

    def close(self) -> None:
        """Let go of the window. This must come before the window is destroyed."""
        self._context.unconfigure()
        del self._context
