"""The kinds of geometry, behind one interface.

A `Shape` is what the user writes, and knows its own bounds and tessellation. A `Kind` is what the
renderers need besides: how the shape becomes render items, which mesh `live` draws, and a WGSL file
that says how a ray meets it, what the surface is there, and how it is sampled as an emitter.

To add a primitive, write its shape and its kind in one module here, write `wgsl/<name>.wgsl`, and
add the kind to the list in `kinds.py`; then export the shape from the package. `kind.py` and
`wgsl/kind.wgsl` state the interface, and `disk.py` is the smallest example. Once it is listed,
`tests/geometry/test_kinds.py` holds it to its own tessellation in every renderer.
"""
