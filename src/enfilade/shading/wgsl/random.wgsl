// Numbers that look random from pixel to pixel, but are evenly spread within one.

// A shuffle in which each bit depends only on those below it (Laine and Karras, 2011).
fn shuffle_upwards(value: u32, seed: u32) -> u32 {
    var x = value + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Point `index` of Sobol's sequence in the unit square, scrambled as Brent Burley does (2020).
// Any 2ⁿ points in a row fall one into each of 2ⁿ equal cells. Each seed gives another sequence.
fn sobol(index: u32, seed: u32) -> vec2f {
    let x = reverseBits(shuffle_upwards(reverseBits(index), seed));
    // The second coordinate multiplies the bits by Pascal's triangle, modulo 2.
    var y = x;
    y ^= (y >> 1u) & 0x55555555u;
    y ^= (y >> 2u) & 0x33333333u;
    y ^= (y >> 4u) & 0x0f0f0f0fu;
    y ^= (y >> 8u) & 0x00ff00ffu;
    y ^= y >> 16u;
    let shuffled = vec2u(shuffle_upwards(x, hash(seed)), shuffle_upwards(y, hash(seed + 1u)));
    let bits = reverseBits(shuffled);
    return vec2f(bits >> vec2u(8u)) / 16777216.0;
}

// A point on the unit sphere, spread evenly over the cap above z = `lowest`. Its area is
// 2π(1 − lowest), because equal slices of a sphere have equal areas.
fn sample_cap(u: vec2f, lowest: f32) -> vec3f {
    let drop = u.x * (1.0 - lowest);
    return vec3f(sqrt(max(drop * (2.0 - drop), 0.0)) * on_circle(u.y), 1.0 - drop);
}

// The square root spreads points evenly by area; without it they crowd the centre.
fn sample_disk(u: vec2f) -> vec2f {
    return sqrt(u.x) * on_circle(u.y);
}

// Weights of a triangle's corners, for a point spread evenly over it.
fn sample_triangle(u: vec2f) -> vec3f {
    let root = sqrt(u.x);
    return vec3f(1.0 - root, root * (1.0 - u.y), root * u.y);
}

fn on_circle(turns: f32) -> vec2f {
    let angle = TAU * (turns - 0.5);
    return vec2f(cos(angle), sin(angle));
}
