"""A model on a reflecting floor, with shadows, at 1280×720: `whitted` against POV-Ray."""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import povray
from measure import Result, median_seconds

import enfilade as ef

SIZE = (1280, 720)
CAMERA = ef.Camera((0.9, 0.75, 2.7), (0, -0.12, 0), fov=32)
LAMPS = [((-3, 5, 4), 0.7), ((4, 3, 2), 0.3)]


def build(path: Path) -> ef.Scene:
    model = ef.load(path, ef.Phong((0.8, 0.45, 0.25), specular=0.4, shininess=60)).fitted(1)
    floor = ef.Phong(0.5, shininess=0, reflectivity=0.3)
    return ef.Scene(
        model,
        ef.Object(ef.Plane(), floor, position=(0, model.bounds.low[1], 0)),
        [ef.PointLight(place, intensity=power, falloff=False) for place, power in LAMPS],
        camera=CAMERA,
        ambient=0.1,
        background=0.3,
    )


def in_povray(path: Path) -> str:
    model = ef.load(path)
    (part,) = model.nodes
    mesh, box = part.shape, model.bounds
    lists = {
        "vertex_vectors": (mesh.vertices - box.center) / box.size.max(),
        "normal_vectors": mesh.normals,
        "face_indices": mesh.faces,
    }
    return "\n".join(
        [
            povray.header(CAMERA, SIZE, ambient=0.1, background=0.3),
            *(f"light_source {{ {povray.vector(place)} rgb {power} }}" for place, power in LAMPS),
            f"plane {{ y, {-box.size[1] / 2 / box.size.max()} pigment {{ rgb 0.5 }}",
            "finish { ambient 1 diffuse 1 reflection 0.3 } } mesh2 {",
            *(
                f"{name} {{ {len(rows)}, {','.join(map(povray.vector, rows))} }}"
                for name, rows in lists.items()
            ),
            "pigment { rgb <0.8,0.45,0.25> }",
            "finish { ambient 1 diffuse 1 phong 0.4 phong_size 60 } }",
        ]
    )


def results(path: Path) -> Iterator[Result]:
    pictures = ef.frames(build(path), itertools.repeat(0), SIZE, samples=1, progress=False)
    tracing = median_seconds(lambda: next(pictures), 5)
    peer = povray.run(in_povray(path), next(pictures), 5, allowed=1.0)
    yield Result("Bunny, tracing", "POV-Ray", tracing, peer.tracing, peer.agreement)

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, str(path), str(Path(folder, "bunny.png"))]
        whole = median_seconds(lambda: subprocess.run(command, check=True), 3)
    yield Result("Bunny, file to PNG", "POV-Ray", whole, peer.command)


if __name__ == "__main__":
    ef.render(build(Path(sys.argv[1])), SIZE, samples=1, progress=False).save(sys.argv[2])
