"""The visitor, a first-person character controller, and the camera controls round it.

In go a portal graph and the wishes of whoever steers; out comes a `Pose` to draw from. Nothing here
knows of a window. `camera_controller` is the way in. It steers by `steering` and moves a `visitor`,
whose `capsule` collides with the scene. `aiming` finds what the crosshair is on. These are portable
Python, which published pages run too (see `web/translator.py`). `tour` and `routes` plan a walk
through a museum for a film.
"""
