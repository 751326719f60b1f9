"""The scene description: shapes, materials, lights and cameras as immutable data.

This is what users write. Nothing here knows about a GPU; every renderer reads this one description.
"""
