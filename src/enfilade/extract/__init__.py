"""What renderers derive from a scene: its flat list of items, their bounds, and its framing."""
