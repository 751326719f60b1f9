// The straight segments of the light paths in one range of bounces, which scatter.wgsl writes and
// splat.wgsl draws. Every path's first segment comes first, then every path's second, and so on.

struct Segment {
    start: vec2f,
    direction: vec2f,
    power: vec3f,  // in watts; negative for a shadow in the ambient light
    length: f32,
    // Its absorption. The host's own rays are never splatted, and tell instead its index of refraction,
    // and the primitive at which they end, or −1.
    medium: vec3f,
    wavelength: f32,
}

struct BounceRange {
    first: u32,
    bounces: u32,
    rays: u32,  // Long paths are costly, so fewer and brighter ones stand for all; see bounces.py.
}

@group(0) @binding(6) var<storage, read_write> segments: array<Segment>;
@group(0) @binding(11) var<storage> bounce_range: BounceRange;
