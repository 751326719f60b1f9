"""The visitor: steering, collision, gravity and crossing portals. It knows nothing of a window."""
