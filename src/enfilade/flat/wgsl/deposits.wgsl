// Each pixel's red, green and blue from this batch. Only whole numbers can be added by many at once.
@group(0) @binding(7) var<storage, read_write> deposits: array<atomic<i32>>;

// All the sources together make 2²¹ steps, which leaves an i32 room for 1,024 times as much.
fn steps_a_watt() -> f32 {
    var power = 1e-24;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        power += fetch(table, FIRST_SOURCE + n).w;
    }
    return 2097152.0 / power;
}
