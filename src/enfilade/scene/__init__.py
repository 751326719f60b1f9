"""A scene as immutable data. Nothing here knows about a GPU."""
