// The straight stretches of the paths in one round: first every ray's first, then its second...

struct Segment {
    start: vec2f,
    direction: vec2f,
    light: vec3f,  // watts
    length: f32,
    absorption: vec3f,
    wavelength: f32,
}

struct Round {
    first: u32,  // bounce
    bounces: u32,
    rays: u32,   // Long paths are costly, so fewer and brighter rays stand for all; see rounds.py.
}

@group(0) @binding(6) var<storage, read_write> segments: array<Segment>;
@group(0) @binding(11) var<storage> this_round: Round;
