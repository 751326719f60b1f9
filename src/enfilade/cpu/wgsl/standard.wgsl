// WGSL's own functions, as its specification defines them. T is a number or any vector.

fn clamp(x: T, low: T, high: T) -> T {
    return min(max(x, low), high);
}

fn saturate(x: T) -> T {
    return clamp(x, 0.0, 1.0);
}

fn mix(a: T, b: T, share: T) -> T {
    return a * (1.0 - share) + b * share;
}

fn step(edge: T, x: T) -> T {
    return select(0.0, 1.0, edge <= x);
}

fn smoothstep(low: T, high: T, x: T) -> T {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

fn fract(x: T) -> T {
    return x - floor(x);
}

fn sign(x: T) -> T {
    return select(select(0.0, 1.0, x > 0.0), -1.0, x < 0.0);
}

fn inverseSqrt(x: T) -> T {
    return 1.0 / sqrt(x);
}

fn radians(angle: T) -> T {
    return angle * 0.017453292519943295;
}

// The C library's sine takes one number at a time; these polynomials take a whole vector. They were
// fitted at Chebyshev's points, and are good to about 2e-7.
fn sin(x: T) -> T {
    let half_turns = round(x * 0.318309886);
    return sine_near(x, half_turns) * (1.0 - 4.0 * fract(0.5 * half_turns));
}

fn cos(x: T) -> T {
    let half_turns = floor(x * 0.318309886);
    return sine_near(x, half_turns + 0.5) * (4.0 * fract(0.5 * half_turns) - 1.0);
}

// Of what is left of x after so many half turns. π is in two parts, so that the first product is exact.
fn sine_near(x: T, half_turns: T) -> T {
    let rest = clamp(x - half_turns * 3.140625 - half_turns * 9.67653590e-4, -1.5707964, 1.5707964);
    let s = rest * rest;
    return rest + rest * s * ((-0.16666666 + 0.00833324214 * s) + s * s * (-1.98227395e-4 + 2.63475639e-6 * s));
}

fn atan2(y: T, x: T) -> T {
    let slope = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-37);
    let s = slope * slope;
    let s2 = s * s;
    let low = (-0.333333231 + 0.199986812 * s) + s2 * (-0.142570449 + 0.108657591 * s);
    let high = (-0.0800968172 + 0.0489143216 * s) + s2 * (-0.0200267477 + 0.00386673892 * s);
    var angle = slope + slope * s * (low + s2 * s2 * high);
    angle = select(angle, 1.57079633 - angle, abs(y) > abs(x));
    angle = select(angle, 3.14159265 - angle, x < 0.0);
    return select(angle, -angle, y < 0.0);
}

fn atan(x: T) -> T {
    return atan2(x, 1.0);
}

fn length(v: T) -> f32 {
    return sqrt(dot(v, v));
}

fn distance(a: T, b: T) -> f32 {
    return length(a - b);
}

fn normalize(v: T) -> T {
    return v * inverseSqrt(dot(v, v));
}

fn cross(a: vec3f, b: vec3f) -> vec3f {
    return (a * b.yzx - a.yzx * b).yzx;
}

fn determinant(m: mat3x3f) -> f32 {
    return dot(m[0], cross(m[1], m[2]));
}

fn reflect(incident: T, normal: T) -> T {
    return incident - 2.0 * dot(normal, incident) * normal;
}

fn refract(incident: T, normal: T, ratio: f32) -> T {
    let cosine = dot(normal, incident);
    let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    return select(ratio * incident - (ratio * cosine + sqrt(k)) * normal, 0.0, k < 0.0);
}

fn firstTrailingBit(bits: u32) -> u32 {
    return firstLeadingBit(bits & (0u - bits));
}

fn unpack2x16unorm(bits: u32) -> vec2f {
    return vec2f(vec2u(bits & 0xffffu, bits >> 16u)) / 65535.0;
}
