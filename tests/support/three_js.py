"""The comparison with three.js's pictures that ../shared/gltf/SOURCES.md describes.

Each sample is drawn with and without one feature. What is scored is the difference that the feature
makes, as a share of the difference that it makes in three.js: 0 is the same, and 1 is none at all.
"""

import json
import shutil
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

import enfilade as ef

SAMPLES = Path(__file__).parents[3] / "shared" / "gltf"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text()) if SAMPLES.is_dir() else {}


class Score(NamedTuple):
    error: float  # within the limit
    effect: float  # at least 1 − the limit
    levels: float  # of 255, over the whole picture: within 20

    def passes(self, limit):
        return self.error <= limit and self.effect >= 1 - limit and self.levels <= 20


def panorama(below, above, glow, glow_direction, glow_sharpness):
    down = np.pi * (np.arange(128)[:, None] + 0.5) / 128
    turn = 2 * np.pi * ((np.arange(256) + 0.5) / 256 - 0.5)
    parts = np.sin(down) * np.sin(turn), np.cos(down), -np.sin(down) * np.cos(turn)
    direction = np.stack(np.broadcast_arrays(*parts), -1)
    height = (direction[..., 1:2] + 1) / 2
    spot = np.exp(glow_sharpness * (direction @ glow_direction - 1))[..., None]
    return ef.Environment((1 - height) * below + height * above + spot * glow)


def _edit(owner, steps, value):
    step, *rest = steps
    if isinstance(owner, list):
        keys = range(len(owner)) if step == "*" else [int(step)]
    else:
        keys = [step] if step in owner or not (rest or value is None) else []
    for key in keys:
        if rest:
            _edit(owner[key], rest, value)
        elif value is None:
            del owner[key]
        else:
            owner[key] = value


def edited(path, edits, folder):
    """A copy of a sample in the folder, with changes to its JSON."""
    if path.parent != SAMPLES:
        shutil.copytree(path.parent, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        folder.chmod(0o755)
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end] if path.suffix == ".glb" else data)
    for steps, value in edits.items():
        _edit(document, steps.split("/"), value)
    text = json.dumps(document).encode()
    if path.suffix == ".glb":
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
        text = struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
    (folder / path.name).write_bytes(text)
    return folder / path.name


def our_pictures(name, folder, renderer=None):
    """A sample with its feature, and without."""
    check, setup = EXPECTED["looks"][name], EXPECTED["setup"]
    renderer = renderer or check["renderer"]
    options = {"renderer": renderer} | ({"samples": 16} if renderer == "path" else {})
    sky, sun = panorama(**setup["sky"]), ef.SunLight(**setup["sun"], shadows=False)
    for more, variant in (({}, check.get("variant")), (check.get("without", {}), None)):
        path = edited(SAMPLES / check["file"], check.get("edit", {}) | more, folder)
        model, camera = ef.load(path, variant=variant), ef.Camera(**check["camera"])
        scene = ef.Scene(model, sun, camera=camera, background=sky)
        yield ef.render(scene, (setup["size"],) * 2, **options).pixels[..., :3]


def their_pictures(name):
    for ending in (".png", ".without.png"):
        with Image.open(SAMPLES / "reference" / f"{name}{ending}") as image:
            yield np.asarray(image.convert("RGB"))


def score(*pictures):
    """From our two pictures and their two."""
    ours, ours_without, theirs, theirs_without = (
        gaussian_filter(picture.astype(float), (1.5, 1.5, 0)) for picture in pictures
    )
    our_change, their_change = ours - ours_without, theirs - theirs_without
    changed = np.abs(their_change).max(axis=-1) > 8
    judged = changed | (np.abs(our_change).max(axis=-1) > 24)
    effect = np.abs(their_change)[changed].sum()
    error = min(np.abs(each)[judged].sum() for each in (ours - theirs, our_change - their_change))
    our_effect = np.abs(our_change)[judged].sum()
    return Score(error / effect, our_effect / effect, np.abs(ours - theirs).mean())
