"""Baked global illumination: the path tracer's light, worked out ahead for `live` and `whitted`.

A space whose `ambient` is "bounced" goes in, and an irradiance volume comes out.

    plan       where the grid lies, what is left out, and how the light follows sliders
    sampling   points on the surfaces and in the air, found by random walks
    regions    the walls that cut each node's surroundings apart
    fitting    from the path tracer's noisy irradiance at the points, to smooth light in the regions
    packing    that as the rows of a texture

`baker` runs those steps, and `lit_graph` gives renderers the result, which `cache` keeps on disk.
"""
