// Each pixel's red, green and blue from one batch of light paths. WebGPU can add only integers
// atomically, so the light is in fixed point.

@group(0) @binding(7) var<storage, read_write> splats: array<atomic<i32>>;

// All the sources together make 2²¹ units, which leaves an i32 room for 1,024 times as much.
fn units_per_watt() -> f32 {
    var power = 1e-24;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        power += source_at(n).power;
    }
    return 2097152.0 / power;
}
