"""Hot reloading: noticing that a scene's file, or any in its folder, was saved.

A thread watches the file system, and sets a flag that the frame loop asks for between frames.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchfiles import Change, watch

# A scene file may import its neighbours, and an OBJ file keeps its materials in one.
_COMPANIONS = {".py": ".py", ".obj": ".mtl", ".gltf": ".bin"}


@contextmanager
def watching(path: Path | None) -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether the file was saved since it was last asked."""
    saved, stop = threading.Event(), threading.Event()

    def was_saved() -> bool:
        answer = saved.is_set()
        if answer:
            saved.clear()
        return answer

    def watch_files(file: Path) -> None:
        is_folder = file.is_dir()

        def matters(_: Change, name: str) -> bool:
            if is_folder:
                return not any(part.startswith(".") for part in Path(name).relative_to(file).parts)
            is_companion = Path(name).suffix.lower() == _COMPANIONS.get(file.suffix.lower())
            return Path(name) == file or (is_companion and not Path(name).name.startswith("."))

        # Many editors save by replacing the file, so it is the folder that must be watched.
        folder = file if is_folder else file.parent
        with suppress(OSError):
            for _ in watch(folder, watch_filter=matters, stop_event=stop, recursive=is_folder):
                saved.set()

    thread = None
    if path:
        thread = threading.Thread(target=watch_files, args=[path.resolve()], daemon=True)
        thread.start()
    try:
        yield was_saved
    finally:
        stop.set()
        if thread:
            thread.join()
