"""A scene as spaces that portals join, and all that passes through those portals."""
