"""Hot reloading: noticing that a scene's file, or any in its folder, was saved.

A thread watches the file system, and sets a flag that the frame loop asks for between frames.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from watchfiles import Change, watch

# A scene file may import its neighbours, and an OBJ file keeps its materials in one.
_COMPANIONS = {".py": ".py", ".obj": ".mtl", ".gltf": ".bin"}


@contextmanager
def watching(path: Path | None) -> Iterator[Event]:
    """Gives a flag that is set whenever the file is saved. With no file, it never is."""
    saved, stop = Event(), Event()
    thread = Thread(target=_watch if path else None, args=(path, saved, stop), daemon=True)
    thread.start()
    try:
        yield saved
    finally:
        stop.set()
        thread.join()


def _watch(path: Path, saved: Event, stop: Event) -> None:
    file, is_folder = path.resolve(), path.is_dir()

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
