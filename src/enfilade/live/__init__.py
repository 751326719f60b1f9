"""The rasteriser. `compiler` turns a scene into a `program` of plain data; `player` replays it."""
