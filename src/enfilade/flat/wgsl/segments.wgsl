// The straight stretches of a batch of scattered rays: first every ray's first, then its second...

struct Segment {
    start: vec2f,
    direction: vec2f,
    light: vec3f,  // watts
    length: f32,   // below zero where the ray has ended
    absorption: vec3f,
    wavelength: f32,
}

@group(0) @binding(6) var<storage, read_write> segments: array<Segment>;
// Each pixel's red, green and blue from this batch. Only whole numbers can be added by many at once.
@group(0) @binding(7) var<storage, read_write> deposits: array<atomic<i32>>;

// All the sources together make 2²³ steps, which leaves an i32 room for 256 times as much.
fn steps_a_watt() -> f32 {
    var power = 1e-30;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        power += fetch(table, FIRST_SOURCE + n).w;
    }
    return 8388608.0 / power;
}
