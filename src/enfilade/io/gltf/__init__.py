"""Reading and writing glTF 2.0, as JSON (.gltf) or in its binary container (.glb).

To read, start at `nodes`, which draws on `document`, `materials` and `animations`. To write,
`writer` uses `baking` to turn expressions into the numbers and images that a file can hold.
"""
