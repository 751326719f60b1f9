"""Running a list of commands on the processor, as `gpu/runner.py` does on a GPU.

It takes compute dispatches and copies. Buffers and textures are NumPy arrays, and a dispatch is a
call of its shader's machine code for a range of threads.
"""

import threading
from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from enfilade.arrays import Array
from enfilade.cpu import jit
from enfilade.cpu.threads import GANG, parallel_for
from enfilade.errors import DeviceError
from enfilade.gpu import descriptors as d

_PART = 512  # of a dispatch's gangs of threads, that a core takes at a time
_ENTRY = np.dtype([("pointer", "u8"), ("words", "u4"), ("height", "u4")])


class CpuRunner:
    """A command is done when `run` returns. Several threads may share a runner.

    With more `threads`, it also spreads each dispatch over them, unless that counts atomically.
    """

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._objects: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self._making = threading.RLock()

    def write(self, buffer: d.Buffer | d.Texture, data: Array) -> None:
        words = _words(data)
        self._get(buffer)[: len(words)] = words

    write_texture = write

    def run(self, commands: Iterable[d.Command]) -> None:
        for command in commands:
            if isinstance(command, d.Copy):
                texels = command.texture.size[0] * command.rows  # type: ignore[index]
                self.write(command.texture, self._get(command.buffer)[: 4 * texels])
            elif isinstance(command, d.Dispatch):
                size = command.workgroups
                if workgroups := int(self._get(size)[0]) if isinstance(size, d.Buffer) else size:
                    self._dispatch(command, workgroups)

    def read(self, buffer: d.Buffer, dtype: DTypeLike, count: int) -> Array:
        return np.frombuffer(self._get(buffer), dtype, count).copy()

    def _dispatch(self, dispatch: d.Dispatch, workgroups: int) -> None:
        bound = self._objects.setdefault(dispatch.pipeline, {})
        if dispatch.groups not in bound:
            with self._making:
                bound[dispatch.groups] = self._bind(dispatch)
        function, address, _ = bound[dispatch.groups]
        count = d.WORKGROUP // GANG * workgroups

        def run(_: int, gangs: slice) -> None:
            if not function(address, GANG * gangs.start, GANG * gangs.stop):
                raise DeviceError("A buffer is too short for the type that its shader gives it.")

        if self._threads == 1 or "atomicAdd" in dispatch.pipeline.shader.code:
            run(0, slice(0, count))
        else:
            parallel_for(count, _PART, self._threads, run)

    def _bind(self, dispatch: d.Dispatch) -> tuple[Any, int, Any]:
        """The machine code, the address of its table, and what must outlive that address."""
        shader, (group,) = dispatch.pipeline.shader, dispatch.groups
        table, slots, arrays = np.zeros(len(group.resources), _ENTRY), [], []
        for index, (name, bound) in enumerate(zip(shader.names[0], group.resources, strict=True)):
            texture = bound.texture if isinstance(bound, d.View) else None
            width, height, _ = texture.size if texture and texture.size else (0, 0, 0)
            arrays.append(self._get(texture or bound))
            table[index] = arrays[-1].ctypes.data, len(arrays[-1]), height
            slots.append((name, texture.format if texture else None, width))
        function = jit.kernel(shader.code, tuple(slots), dispatch.pipeline.is_vectorised)
        return function, table.ctypes.data, (table, arrays)

    def _get(self, descriptor: Any) -> Array:
        if (found := self._objects.get(descriptor)) is None:
            with self._making:
                found = self._objects.setdefault(descriptor, _make(descriptor))
        return found


def _make(descriptor: Any) -> Array:
    if isinstance(descriptor, d.Buffer):
        words = np.zeros(descriptor.size // 4, np.uint32)
        if descriptor.data is not None:
            words[: descriptor.data.nbytes // 4] = _words(descriptor.data)
        return words
    if descriptor.data:  # it may be a large model, and is not copied
        return _words(next(iter(descriptor.data)))
    return np.zeros(4 * np.prod(descriptor.size), np.uint32)


def _words(data: Array) -> Array:
    return data.ravel().view(np.uint32)
