"""glTF 2.0, as JSON (.gltf) or in its binary container (.glb)."""
