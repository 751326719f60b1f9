"""Small files of the kinds that users bring."""

import json
import struct
import subprocess
import sys

import numpy as np
from PIL import Image

import enfilade as ef

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
FRONT = ef.Camera((0, 0, 5), (0, 0, 0), orthographic=True, height=2)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def photo(path, color=(200, 60, 40), size=(12, 9), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, color).save(path, **options)
    return path


def model(path, texture=None):
    """A square in the format of its suffix, which names a texture in that format's way."""
    if path.suffix == ".obj":
        write(
            path.with_suffix(".mtl"), f"newmtl a\nKd 1 1 1\n{f'map_Kd {texture}' * bool(texture)}"
        )
        return write(path, f"mtllib {path.stem}.mtl\nusemtl a\n{SQUARE}f 1/1 2/2 3/3 4/4\n")
    if path.suffix == ".ply":
        header = [f"comment TextureFile {texture}"] * bool(texture) + ["element vertex 3"]
        header += [f"property float {name}" for name in "xyzst"]
        header += ["element face 1", "property list uchar int vertex_indices", "end_header"]
        rows = ["0 0 0 0 0", "1 0 0 1 0", "0 1 0 0 1", "3 0 1 2", ""]
        return write(path, "\n".join(["ply", "format ascii 1.0", *header, *rows]))
    data = np.array([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)], "<f4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
    }
    if isinstance(texture, bytes):
        view = {"buffer": 0, "byteOffset": len(data), "byteLength": len(texture)}
        document["bufferViews"].append(view)
        data += texture + bytes(-len(texture) % 4)
    if texture:
        image = {"bufferView": 1} if isinstance(texture, bytes) else {"uri": str(texture)}
        document |= {"images": [image], "textures": [{"source": 0}]}
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
    text = json.dumps(document | {"buffers": [{"byteLength": len(data)}]}).encode()
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0")
    return write(path, struct.pack("<4sII", b"glTF", 2, 12 + len(body + data)) + body + data)


def placards(node):
    for part in getattr(node, "rooms", None) or getattr(node, "nodes", ()):
        yield from [part] if isinstance(part, ef.Placard) else placards(part)


def exhibits(folder):
    """The names of the files that a folder's museum shows."""
    return {card.file for card in placards(ef.open_scene(folder))} - {""}


def albedo(*nodes, size=8):
    scene = ef.Scene(*nodes, camera=FRONT)
    return ef.render(scene, (size, size), show="albedo", samples=1).linear


def command(folder, *arguments):
    line = [sys.executable, "-m", "enfilade", *map(str, arguments)]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=200)
    assert "Traceback" not in done.stderr, done.stderr
    return done
