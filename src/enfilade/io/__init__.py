"""Models in, pictures out."""
