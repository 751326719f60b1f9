"""Portals, and a scene as the spaces that they join.

A *space* is one `Scene`, with its own coordinates, lights and background. A portal is a pair of
openings, and each of its two directions is a *portal link*. Whatever enters the front of a link,
be it a ray, a camera or the visitor, is multiplied by one matrix and goes on in the space beyond.
Spaces and links form the *portal graph*, as in the cells and portals of Luebke and Georges (1995).

Read the modules in this order:

1. `portal_links`: one link at one moment, its matrix, and the test of whether a step enters it.
2. `topology`: which spaces a scene has, and which openings join them.
3. `portal_graph`: `PortalGraph`, the object that every renderer is given. It is made of `topology`,
   of `assembly` (what is drawn in each space) and of `traversal` (eyes among the links).
4. `view_tree` and `projection`: the views through portals that the rasteriser draws.
5. `portal_rays`: links as the ray tracers' kernels read them.
6. `portal_clipping`: objects that are half-way through, and so show on both sides.
7. `crossings` and `camera_paths`: where portals have carried an animated camera by a given time.

What users write is in `scene/portals.py`. `walking/visitor.py` walks through portals.
"""
