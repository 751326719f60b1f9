"""Enfilade: describe a scene once, in Python; walk it, trace it, film it and publish it.

import enfilade as ef

ball = ef.Object(ef.Sphere(), ef.Phong("tomato"))
ef.render(ef.Scene(ball)).save("ball.png")
"""

# SciPy and others import this when they are first needed, which Python refuses once the main thread
# has ended. A thread that renders may outlive it.
import concurrent.futures.thread  # noqa: F401

from enfilade import animation, flat, maths, sdf
from enfilade.building.axes import Axes
from enfilade.building.color_bars import ColorBar
from enfilade.building.labels import Label
from enfilade.building.museum import Museum
from enfilade.building.recesses import Niche, Window
from enfilade.building.room import Room
from enfilade.building.signs import Placard, Sign
from enfilade.collection import open_scene
from enfilade.errors import (
    DeviceError,
    EnfiladeError,
    FileError,
    ModelWarning,
    NoDisplayError,
    SceneError,
)
from enfilade.extract.studio import studio
from enfilade.geometry.disk import Disk
from enfilade.geometry.torus import Torus
from enfilade.gpu.adapters import adapters, chosen_adapter
from enfilade.io.compare import Comparison, compare
from enfilade.io.export import export
from enfilade.io.models import load
from enfilade.io.picture import Interrupted, Picture, Stats
from enfilade.keywords import check_keywords
from enfilade.maths.values import Choice, Slider, Variable, time, visitor
from enfilade.offline.cluster import connect
from enfilade.offline.film import Film, film
from enfilade.offline.inspection import Hits, RayTree, explain, raycast
from enfilade.offline.stills import frames, render
from enfilade.scene.camera import Camera
from enfilade.scene.colormaps import colormap
from enfilade.scene.effects import Pixel
from enfilade.scene.environment import Environment
from enfilade.scene.fog import Fog
from enfilade.scene.grids import Heightfield, Isosurface
from enfilade.scene.instances import Instances
from enfilade.scene.keys import Crosshair, Key, crosshair
from enfilade.scene.lights import PointLight, SpotLight, SunLight
from enfilade.scene.materials import (
    BlinnPhong,
    Diffuse,
    Emissive,
    Glass,
    Illumination,
    Material,
    Mirror,
    Pbr,
    Phong,
    Shaded,
    ShadowCatcher,
    SurfacePoint,
    Toon,
    Unlit,
)
from enfilade.scene.mesh import Mesh
from enfilade.scene.model import Model
from enfilade.scene.nodes import Bounds, Group, Object
from enfilade.scene.portals import Opening, Portal
from enfilade.scene.primitives import Arrows, Lines, Points
from enfilade.scene.scene import Scene
from enfilade.scene.seashells import Seashell
from enfilade.scene.series import Series
from enfilade.scene.shapes import Box, Cone, Cylinder, Plane, Rectangle, Sphere
from enfilade.scene.surfaces import Surface
from enfilade.scene.texture import Texture
from enfilade.version import __version__
from enfilade.web import publish
from enfilade.window import walk

__all__ = [
    "Arrows",
    "Axes",
    "BlinnPhong",
    "Bounds",
    "Box",
    "Camera",
    "Choice",
    "ColorBar",
    "Comparison",
    "Cone",
    "Crosshair",
    "Cylinder",
    "DeviceError",
    "Diffuse",
    "Disk",
    "Emissive",
    "EnfiladeError",
    "Environment",
    "FileError",
    "Film",
    "Fog",
    "Glass",
    "Group",
    "Heightfield",
    "Hits",
    "Illumination",
    "Instances",
    "Interrupted",
    "Isosurface",
    "Key",
    "Label",
    "Lines",
    "Material",
    "Mesh",
    "Mirror",
    "Model",
    "ModelWarning",
    "Museum",
    "Niche",
    "NoDisplayError",
    "Object",
    "Opening",
    "Pbr",
    "Phong",
    "Picture",
    "Pixel",
    "Placard",
    "Plane",
    "PointLight",
    "Points",
    "Portal",
    "RayTree",
    "Rectangle",
    "Room",
    "Scene",
    "SceneError",
    "Seashell",
    "Series",
    "Shaded",
    "ShadowCatcher",
    "Sign",
    "Slider",
    "Sphere",
    "SpotLight",
    "Stats",
    "SunLight",
    "Surface",
    "SurfacePoint",
    "Texture",
    "Toon",
    "Torus",
    "Unlit",
    "Variable",
    "Window",
    "__version__",
    "adapters",
    "animation",
    "chosen_adapter",
    "colormap",
    "compare",
    "connect",
    "crosshair",
    "explain",
    "export",
    "film",
    "flat",
    "frames",
    "load",
    "maths",
    "open_scene",
    "publish",
    "raycast",
    "render",
    "sdf",
    "studio",
    "time",
    "visitor",
    "walk",
]

for _module in (animation, flat, maths, sdf):
    check_keywords(_module.__name__)
check_keywords(__name__)
