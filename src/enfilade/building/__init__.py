"""Procedural architecture and text: rooms, museums, signs and placards, made of `scene`'s parts.

`room` and `museum` are what users write; `doors`, `shell` and `room_materials` generate their
geometry and materials. Text goes through `itemizing`, `typesetting` (shaping), `glyphs`
(rasterisation) and `lettering` (a material).
"""
