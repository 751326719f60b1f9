"""Procedural architecture and text: rooms, museums, signs and placards, made of `scene`'s parts.

`room`, `recesses` and `museum` are what users write. `doors` finds places for doors, and `shell`
puts `walls`, `ceilings`, `doorways` and `room_materials` together.
Text goes through `itemizing`, `typesetting` (shaping), `glyphs` (rasterisation) and `lettering` (a
material). `formulas` sets text with `tex` in it as `outlines`, which `cutouts` makes into meshes
for `labels`, `axes` and `color_bars`.
"""
