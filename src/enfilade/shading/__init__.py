"""What the renderers share: materials and lights in WGSL, and scenes packed into arrays.

Each formula is written once, in `wgsl/`. Read `surface.wgsl` and `materials.wgsl` first, then the
models (`phong`, `pbr`, `glass`, `toon`) and what they rest on (`ggx`, `fresnel`, `warps`).
"""
