"""Scenes that are described twice, for Enfilade and for Mitsuba 3. The tests use them too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import enfilade as ef
from enfilade import museum

BOUNCES = 8


def mitsuba(variant: str) -> Any:
    import mitsuba as mi

    mi.set_variant(variant)
    return mi


@dataclass(frozen=True)
class Twins:
    ours: ef.Scene
    parts: dict[str, Any]

    def theirs(self, mi: Any, size: int, sampler: str = "independent") -> Any:
        camera = self.ours.camera
        film = {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}}
        sensor = {
            "type": "perspective",
            "fov": camera.fov,
            "to_world": mi.ScalarTransform4f().look_at(camera.position, camera.target, (0, 1, 0)),
            "film": film,
            "sampler": {"type": sampler},
        }
        # Its depth counts the segments of a path, which is one more than the surfaces between.
        tracer = {"type": "path", "max_depth": BOUNCES + 1}
        return mi.load_dict({"type": "scene", "integrator": tracer, "sensor": sensor, **self.parts})


def rgb(value: Any) -> dict[str, Any]:
    return {"type": "rgb", "value": np.broadcast_to(value, 3).tolist()}


def matte(color: Any) -> dict[str, Any]:
    return {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(color)}}


def area_light(place: Any, radiance: Any) -> dict[str, Any]:
    return {
        "type": "rectangle",
        "to_world": place,
        "emitter": {"type": "area", "radiance": rgb(radiance)},
        "bsdf": {"type": "diffuse", "reflectance": rgb(0)},
    }


MIRROR = {"type": "conductor", "material": "none", "specular_reflectance": rgb(0.95)}
GLASS = {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}


def cornell(mi: Any, roughness: float = 0) -> Twins:
    """The built-in scene. With a `roughness`, its balls are frosted glass and brushed metal."""
    turn = mi.ScalarTransform4f

    def wall(color: tuple[float, ...], axis: tuple[int, ...], angle: float) -> dict[str, Any]:
        place = turn().rotate(axis, angle).translate((0, 0, -1))
        return {"type": "rectangle", "to_world": place, "bsdf": matte(color)}

    scene, mirror, glass = museum.scene("cornell"), dict(MIRROR), dict(GLASS)
    if roughness:
        facets = {"distribution": "ggx", "alpha": roughness**2}
        mirror |= facets | {"type": "roughconductor", "specular_reflectance": rgb(1)}
        glass |= facets | {"type": "roughdielectric"}
        *room, left, right = scene.nodes[0].nodes
        balls = (
            ef.Object(left.shape, ef.Pbr(1, 1, roughness), position=left.position),
            ef.Object(right.shape, ef.Glass(roughness=roughness), position=right.position),
        )
        scene = ef.Scene(room, balls, camera=scene.camera, background=0)
    parts = {f"white{a}": wall((0.73,) * 3, (1, 0, 0), a) for a in (-90, 0, 90)}
    parts["red"] = wall((0.63, 0.065, 0.05), (0, 1, 0), 90)
    parts["green"] = wall((0.14, 0.45, 0.09), (0, 1, 0), -90)
    ceiling = turn().translate((0, 0.99, 0)).rotate((1, 0, 0), 90).scale(0.45)
    parts["lamp"] = area_light(ceiling, np.multiply((1, 0.88, 0.68), 7.5))
    parts["left"] = {
        "type": "sphere",
        "center": (-0.43, -0.6, -0.35),
        "radius": 0.4,
        "bsdf": mirror,
    }
    parts["right"] = {"type": "sphere", "center": (0.47, -0.62, 0.3), "radius": 0.38, "bsdf": glass}
    return Twins(scene, parts)


def sky() -> NDArray[np.float32]:
    """A panorama with a small sun, which gives about half of the light."""
    down, turn = np.mgrid[0:1:256j, 0:1:512j]
    blue = np.stack([0.25 + 0.5 * down, 0.35 + 0.4 * down, 0.75 - 0.1 * turn], axis=-1)
    sun = 350 * np.exp(-((down - 0.27) ** 2 + (2 * (turn - 0.14)) ** 2) / 0.014**2)
    return (0.7 * blue + sun[..., None] * (1, 0.85, 0.6)).astype(np.float32)


def on_a_floor(mi: Any, triangles: NDArray[np.float64], folder: Path) -> tuple[list, dict]:
    """Some triangles, about 2 m across and flat shaded: our nodes, and the peer's parts."""
    mesh = ef.Mesh(triangles.reshape(-1, 3), np.arange(triangles.size // 3).reshape(-1, 3))
    low = float(triangles[..., 1].min())
    nodes = [
        ef.Object(mesh, ef.Diffuse((0.75, 0.55, 0.35))),
        ef.Object(ef.Rectangle(8), ef.Diffuse(0.5), position=(0, low, 0), rotation=(-90, 0, 0)),
    ]
    peer = mi.Mesh("model", len(mesh.vertices), len(mesh.faces))
    buffers = mi.traverse(peer)
    buffers["vertex_positions"] = mesh.vertices.astype(np.float32).ravel()
    buffers["faces"] = mesh.faces.astype(np.uint32).ravel()
    buffers.update()
    peer.write_ply(str(folder / "model.ply"))
    floor = mi.ScalarTransform4f().translate((0, low, 0)).rotate((1, 0, 0), -90).scale(4)
    model = {"type": "ply", "filename": str(folder / "model.ply"), "face_normals": True}
    return nodes, {
        "model": model | {"bsdf": matte((0.75, 0.55, 0.35))},
        "floor": {"type": "rectangle", "to_world": floor, "bsdf": matte(0.5)},
    }


def model_under_sky(mi: Any, triangles: NDArray[np.float64], folder: Path) -> Twins:
    nodes, parts = on_a_floor(mi, triangles, folder)
    camera = ef.Camera((-0.8, 1, 4), (0, 0, 0), fov=36)
    # Its panoramas have their seam to the north, where ours have their middle.
    half_turn = mi.ScalarTransform4f().rotate((0, 1, 0), 180)
    parts["sky"] = {"type": "envmap", "bitmap": mi.Bitmap(sky()), "to_world": half_turn}
    return Twins(ef.Scene(nodes, camera=camera, background=ef.Environment(sky())), parts)


def model_with_balls(mi: Any, triangles: NDArray[np.float64], folder: Path) -> Twins:
    """Between a glass ball and a mirror ball, under an area light."""
    nodes, parts = on_a_floor(mi, triangles, folder)
    height = float(triangles[..., 1].min()) + 0.5
    for name, material, bsdf, center in (
        ("glass", ef.Glass(1.5), GLASS, (-1.1, height, 1.1)),
        ("mirror", ef.Mirror(0.95), MIRROR, (1.45, height, 0.7)),
    ):
        nodes.append(ef.Object(ef.Sphere(0.5), material, position=center))
        parts[name] = {"type": "sphere", "center": center, "radius": 0.5, "bsdf": bsdf}
    lamp = ef.Emissive(1, intensity=12)
    nodes.append(ef.Object(ef.Rectangle(2), lamp, position=(0, 3, 1), rotation=(90, 0, 0)))
    parts["lamp"] = area_light(
        mi.ScalarTransform4f().translate((0, 3, 1)).rotate((1, 0, 0), 90), 12
    )
    camera = ef.Camera((-0.5, 1.4, 5.5), (0.1, -0.2, 0), fov=40)
    return Twins(ef.Scene(nodes, camera=camera, background=0), parts)
