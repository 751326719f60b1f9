"""Finding a graphics adapter, which is a GPU or a software driver, and opening its device.

The whole process shares one device. Every call to it is made inside `device_errors`, which turns a
driver's complaint, or the loss of the device, into a `DeviceError`.
"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from enfilade.errors import DeviceError
from enfilade.gpu.c_types import look_up_known_types
from enfilade.gpu.forks import (
    check_not_inherited,
    fork_safe_lock,
    is_inherited,
    note_drivers_loaded,
)

# For `sys.setswitchinterval`, while a thread that runs Python shares the time with one that draws.
# By default each call to the driver would let the other thread in for 5 ms.
QUICK_SWITCH = 2e-4

_PREFERENCE = {"DiscreteGPU": 0, "IntegratedGPU": 1, "CPU": 3}
# Those of Mesa's drivers and most others; NVIDIA's; its Jetsons'; WSL's; Arm's; and Qualcomm's.
_GPU_FILES = "dri", "nvidia*", "nvgpu", "nvhost*", "dxg", "mali*", "kgsl*"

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

# One thread at a time talks to the driver: on OpenGL, wgpu aborts if one waits long for another.
# Only `compile_ahead` goes without it, and not on OpenGL.
_driver = fork_safe_lock()
_devices: list[Any] = []  # the last is the one in use
_lost: set[Any] = set()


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


def adapters() -> list[Adapter]:
    """Every adapter that this process can use, best first."""
    with _driver:
        return [] if is_inherited() else _enumerated()


@cache
def _enumerated() -> list[Adapter]:
    import wgpu

    note_drivers_loaded()
    logging.getLogger("wgpu").setLevel(logging.ERROR)
    logging.getLogger("wgpu").addFilter(_note_loss)
    with quiet_drivers():
        look_up_known_types()
        natives = wgpu.gpu.enumerate_adapters_sync()
    found = []
    for native in natives:
        info = native.info
        backend, kind = info["backend_type"], info["adapter_type"]
        found.append(Adapter(info["device"], backend, kind, info["description"], native))
    return sorted(found, key=lambda a: (_PREFERENCE.get(a.kind, 2), a.backend == "OpenGL"))


def _note_loss(record: logging.LogRecord) -> bool:
    """wgpu tells of a reset only in its log. Nothing is shown: other errors come as exceptions."""
    if record.getMessage().startswith("DEVICE LOST"):
        _lost.update(_devices)
    return False


def may_have_gpu() -> bool:
    """A quick look that loads no driver. On Linux, each reaches its GPU through a file in /dev."""
    return sys.platform != "linux" or any(any(Path("/dev").glob(name)) for name in _GPU_FILES)


def has_adapter() -> bool:
    """False on a machine with no graphics driver, and in a child forked after one was loaded."""
    return bool(adapters())


def chosen_adapter() -> Adapter:
    """The best adapter, or the best whose description has the words in ENFILADE_ADAPTER."""
    check_not_inherited()
    return _chosen()


@cache
def _chosen() -> Adapter:
    if not has_adapter():
        raise DeviceError(
            "No graphics adapter was found, and `live` and the window need one; "
            f"`whitted` and `path` do not. {what_to_install()}"
        )
    wanted = os.environ.get("ENFILADE_ADAPTER", "").strip()
    for adapter in adapters():
        if all(word in str(adapter).lower() for word in wanted.lower().split()):
            return adapter
    names = "; ".join(map(str, adapters()))
    raise DeviceError(f"No adapter matches ENFILADE_ADAPTER={wanted}. There are: {names}.")


def device() -> Any:
    """wgpu's device on the chosen adapter: one for the whole process, until it is lost."""
    native = chosen_adapter().native
    with _driver:
        if not _devices or _devices[-1] in _lost:
            limits = {name: min(value, native.limits[name]) for name, value in _LIMITS.items()}
            try:
                with quiet_drivers():
                    _devices.append(native.request_device_sync(required_limits=limits))
            except RuntimeError as error:
                problem = f"Cannot open {chosen_adapter()}: {error} {what_to_install()}"
                raise DeviceError(problem) from None
        return _devices[-1]


def check_not_lost(used: Any) -> None:
    """wgpu aborts the process if work is submitted to a lost device, so none must be."""
    if used in _lost:
        problem = "was lost: its driver reset it, or it was unplugged. Start again"
        raise DeviceError(f"{chosen_adapter()} {problem}.") from None


@contextmanager
def device_errors(used: Any) -> Iterator[None]:
    """Talk to a device, and turn what goes wrong into a `DeviceError`."""
    import wgpu

    check_not_inherited()
    with _driver:
        check_not_lost(used)
        try:
            yield
        except wgpu.GPUError as error:
            reason = " ".join(str(error).split())
            if "device is lost" in reason:
                _lost.add(used)
            check_not_lost(used)
            raise DeviceError(f"{chosen_adapter()} refused the job: {reason}") from None
        except RuntimeError as error:  # which is how wgpu tells of a wait that failed
            if not str(error).startswith(("Could not map buffer", "Queue work done")):
                raise
            _lost.add(used)
        check_not_lost(used)


@contextmanager
def quiet_drivers() -> Iterator[None]:
    """Hide what drivers print as they probe the machine. They write to the descriptor itself."""
    with _driver, ExitStack() as undo:
        with suppress(AttributeError, OSError, ValueError):  # it may be None, or closed
            sys.stderr.flush()
        # A closed standard descriptor keeps the null device. Otherwise the next file that is opened
        # would take its number, and whatever a driver prints would be written into that file.
        while (nowhere := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass
        undo.callback(os.close, nowhere)
        saved = os.dup(2)
        undo.callback(os.close, saved)
        undo.callback(os.dup2, saved, 2)
        os.dup2(nowhere, 2)
        yield
