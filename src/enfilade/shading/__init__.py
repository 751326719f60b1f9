"""What the renderers share: the shading models in WGSL, and scenes packed into arrays."""
