"""Reading and writing glTF 2.0, as JSON (.gltf) or in its binary container (.glb).

To read, start at `nodes`. It takes arrays from `document`, and has a module for each thing that a
node can hold: `primitives` with their `materials` and `textures`, `lights`, `cameras`, `instances`,
`skins` and `animations`. To write, `writer` uses `baking` to turn expressions into the numbers and
images that a file can hold.
"""
