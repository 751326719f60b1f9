"""Baked global illumination: the path tracer's light, worked out ahead for `live` and `whitted`.

A space whose `ambient` is "bounced" goes in, and a lightmap and an irradiance volume come out.

    plan       where the grid lies, what is left out, and how the light follows sliders
    sampling   points on the surfaces and in the air, found by random walks
    regions    the walls that cut each node's surroundings apart
    fitting    from the path tracer's noisy irradiance at the points, to smooth light in the regions
    charts     the still meshes, unwrapped
    atlas      those charts packed into one image
    texels     the point of a surface that each of its texels stands for
    lightmapper, smoothing     the irradiance there, and its denoising
    packing    both results as textures

`baker` runs those steps, and `lit_graph` gives renderers the result, which `cache` keeps on disk.
The built-in museum's is `shipped` with it.
"""
