"""What renderers derive from a scene, which itself holds only what its author wrote.

`render_scene` flattens one into render items and lamps, with a camera from `framing` and default
lights from `default_lights`; `studio` makes a whole scene for a lone model. The other modules give
its bounding boxes and its collision geometry.
"""
