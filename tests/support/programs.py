"""Small programs that use Enfilade, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

PRELUDE = '''
import os, sys
import enfilade as ef


def grey(value, renderer, *, size=9, shape=ef.Sphere(), shader=0, **options):
    """The middle of a grey thing, or else the error. Each `shader` is new to the compiler."""
    paint = ef.Unlit(lambda s: value + 1e-4 * ef.maths.sin((shader + 2) * s.local))
    scene = ef.Scene(ef.Object(shape, paint), background=0)
    try:
        picture = ef.render(scene, (size, size), renderer=renderer, samples=1, **options)
    except ef.DeviceError as error:
        return str(error)
    return round(float(picture.linear[size // 2, size // 2, 0]), 2)
'''


def python(folder, *arguments, **environment):
    """A variable that is None is unset."""
    env = {name: str(v) for name, v in (os.environ | environment).items() if v is not None}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)


def output_of(folder, text, **environment):
    """The lines that a program prints. It must succeed."""
    (folder / "program.py").write_text(PRELUDE + textwrap.dedent(text), "utf-8")
    done = python(folder, "program.py", **environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def without_drivers(folder):
    """An environment as in a slim container: empty files hide the system's graphics libraries."""
    (libraries := folder / "libraries").mkdir()
    for name in ("libvulkan.so.1", "libvulkan.so", "libEGL.so.1", "libEGL.so", "libGL.so.1"):
        (libraries / name).touch()
    return {"LD_LIBRARY_PATH": libraries, "ENFILADE_ADAPTER": None, "ENFILADE_TRAVERSAL": None}
