"""glTF's extensions: which of them the reader understands, and how it names the others.

Any object in the JSON may have `extensions`, by name. A file can be shown without those that it
only *uses*, but not without those that it *requires*.
"""

import reprlib
from collections.abc import Iterable
from typing import Any

MESHOPT = ("KHR_meshopt_compression", "EXT_meshopt_compression")
DRACO = "KHR_draco_mesh_compression"
KTX2 = "KHR_texture_basisu"
IMAGE_FORMATS = (KTX2, "EXT_texture_webp", "EXT_texture_avif")

_MATERIALS = (
    *("anisotropy", "clearcoat", "emissive_strength", "ior", "iridescence", "sheen", "specular"),
    *("pbrSpecularGlossiness", "transmission", "unlit", "variants", "volume"),
)
UNDERSTOOD = {
    *(DRACO, *MESHOPT, "KHR_mesh_quantization"),
    *(*IMAGE_FORMATS, "KHR_texture_transform"),
    *(f"KHR_materials_{name}" for name in _MATERIALS),
    *("EXT_mesh_gpu_instancing", "KHR_lights_punctual", "KHR_node_visibility"),
    *("KHR_xmp", "KHR_xmp_json_ld"),  # credits and the like, with nothing to draw
}
_MAX_NAMED = 20


def extension(owner: dict[str, Any], *names: str) -> dict[str, Any]:
    """The first of these extensions that an object has, or an empty one."""
    extensions = owner.get("extensions") or {}
    return next((extensions[name] for name in names if name in extensions), {})


def not_understood(names: Iterable[str]) -> str:
    """Those of the names that the reader does not know, as a list for a message."""
    unknown = sorted(set(names) - UNDERSTOOD)
    shown = [n if n.isidentifier() and len(n) < 80 else reprlib.repr(n) for n in unknown]
    return ", ".join(shown[:_MAX_NAMED]) + "…" * (len(shown) > _MAX_NAMED)
