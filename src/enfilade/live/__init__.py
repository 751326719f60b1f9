"""The rasteriser, which draws the window and the web page.

`compiler` declares a space's passes to a `render_graph`, which turns them into a `program` of plain
data. For each frame, `player` plans a tree of views through portals, and an `executor` runs the
program of each view's space. The page has a player and an executor too, and the same programs.
"""
