// An integer hash, and the noise functions that are built on it: a random value for each cell of a
// lattice, and Perlin's gradient noise. maths/hashing.py gives the same numbers in NumPy.

// Chris Wellons's "lowbias32".
fn hash(value: u32) -> u32 {
    var x = value;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn hash_cell(cell: vec3f) -> u32 {
    let whole = bitcast<vec3u>(vec3i(clamp(cell, vec3f(-2e9), vec3f(2e9))));
    return hash(dot(whole, vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du)) + 1u);
}

fn random_cell(point: vec3f) -> f32 {
    return f32(hash_cell(floor(point)) >> 8u) / 16777216.0;  // 2²⁴: an f32 holds 24 bits exactly
}

// A corner's random gradient, dotted with the offset from that corner to a point of the cell.
fn corner_gradient(cell: vec3f, inside: vec3f, corner: vec3f) -> f32 {
    let bits = (vec3u(hash_cell(cell + corner)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
    return dot(vec3f(bits) / 511.5 - 1.0, inside - corner);
}

fn face_gradients(cell: vec3f, inside: vec3f, z: f32) -> vec4f {
    return vec4f(
        corner_gradient(cell, inside, vec3f(0.0, 0.0, z)),
        corner_gradient(cell, inside, vec3f(1.0, 0.0, z)),
        corner_gradient(cell, inside, vec3f(0.0, 1.0, z)),
        corner_gradient(cell, inside, vec3f(1.0, 1.0, z)),
    );
}

// Ken Perlin's noise (1985, 2002): the eight corners' gradients, blended smoothly.
fn gradient_noise(point: vec3f) -> f32 {
    let cell = floor(point);
    let inside = point - cell;
    let fade = inside * inside * inside * (inside * (6.0 * inside - 15.0) + 10.0);
    let square = mix(face_gradients(cell, inside, 0.0), face_gradients(cell, inside, 1.0), fade.z);
    let edge = mix(square.xy, square.zw, fade.y);
    return mix(edge.x, edge.y, fade.x);
}
