"""Finding a graphics adapter and opening it."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from enfilade.errors import DeviceError

_PREFERENCE = {"DiscreteGPU": 0, "IntegratedGPU": 1, "CPU": 3}

# Browsers' default limits, so that what runs here also runs there. Sizes of buffers and textures
# are left at the adapter's own, for the sake of large models.
_LIMITS = {
    "max-bind-groups": 4,
    "max-sampled-textures-per-shader-stage": 16,
    "max-samplers-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 65536,
    "max-texture-array-layers": 256,
    "max-compute-invocations-per-workgroup": 256,
}


@dataclass(frozen=True)
class Adapter:
    name: str
    backend: str  # Vulkan, Metal, D3D12 or OpenGL
    kind: str
    driver: str
    native: Any = field(repr=False)

    @property
    def is_software(self) -> bool:
        return self.kind == "CPU"

    @property
    def can_present(self) -> bool:
        """Whether it can draw straight to a window. On OpenGL, trying aborts the process."""
        return self.backend != "OpenGL"

    def __str__(self) -> str:
        return f"{self.name} on {self.backend}"


def what_to_install() -> str:
    if sys.platform.startswith("linux"):
        return (
            "Install your GPU's Vulkan driver, or Mesa's, which also works without a GPU: "
            "`sudo apt install mesa-vulkan-drivers` on Debian and Ubuntu, "
            "`sudo dnf install mesa-vulkan-drivers` on Fedora."
        )
    if sys.platform == "darwin":
        return "Enfilade needs Metal: update macOS, or leave the virtual machine that hides it."
    return "Install your GPU's latest driver, which brings Direct3D 12 and Vulkan."


@cache
def adapters() -> list[Adapter]:
    """Every adapter on this machine, best first."""
    import wgpu

    logging.getLogger("wgpu").setLevel(logging.CRITICAL)  # errors reach us as exceptions
    with quiet_drivers():
        natives = wgpu.gpu.enumerate_adapters_sync()
    found = []
    for native in natives:
        info = native.info
        backend, kind = info["backend_type"], info["adapter_type"]
        found.append(Adapter(info["device"], backend, kind, info["description"], native))
    return sorted(found, key=lambda a: (_PREFERENCE.get(a.kind, 2), a.backend == "OpenGL"))


@cache
def chosen_adapter() -> Adapter:
    """The best adapter, or the best whose description has the words in ENFILADE_ADAPTER."""
    if not adapters():
        raise DeviceError(f"No graphics adapter was found. {what_to_install()}")
    wanted = os.environ.get("ENFILADE_ADAPTER", "").strip()
    for adapter in adapters():
        if all(word in str(adapter).lower() for word in wanted.lower().split()):
            return adapter
    names = "; ".join(map(str, adapters()))
    raise DeviceError(f"No adapter matches ENFILADE_ADAPTER={wanted}. There are: {names}.")


@cache
def device() -> Any:
    """wgpu's device on the chosen adapter: one for the whole process."""
    native = chosen_adapter().native
    limits = {name: min(value, native.limits[name]) for name, value in _LIMITS.items()}
    try:
        with quiet_drivers():
            return native.request_device_sync(required_limits=limits)
    except RuntimeError as error:
        raise DeviceError(f"Cannot open {chosen_adapter()}: {error} {what_to_install()}") from None


@contextmanager
def quiet_drivers() -> Iterator[None]:
    """Hide what drivers print as they probe the machine. They write to the descriptor itself."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
