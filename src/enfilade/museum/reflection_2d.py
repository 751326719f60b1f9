"""A lamp among mirrors, glass and a matte red wall: wedges of light, a caustic, a red tint."""

from enfilade import flat, sdf

scene = flat.Scene(
    flat.Object(sdf.circle(0.1), flat.Emissive((1, 0.9, 0.72), 6), (-0.6, 0.5)),
    flat.Object(sdf.rectangle(0.4), flat.Mirror(0.95), (-0.35, -0.5), rotation=12),
    flat.Object(sdf.rectangle(0.55), flat.Mirror((0.45, 0.75, 1)), (0.75, -0.35), rotation=-8),
    flat.Object(sdf.circle(0.24), flat.Glass(), (0.35, 0.55)),
    flat.Object(
        sdf.rectangle((0.08, 1.1)), flat.Material((0.85, 0.12, 0.08)), (-1.3, -0.1), rotation=14
    ),
    ambient=(0.004, 0.006, 0.014),
    display="filmic",
)
