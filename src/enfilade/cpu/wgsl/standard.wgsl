// WGSL's own functions, as its specification defines them. T is a number or any vector.

fn clamp(x: T, low: T, high: T) -> T {
    return min(max(x, low), high);
}

fn saturate(x: T) -> T {
    return clamp(x, 0.0, 1.0);
}

fn mix(a: T, b: T, weight: T) -> T {
    return a * (1.0 - weight) + b * weight;
}

fn fma(a: T, b: T, c: T) -> T {
    return a * b + c;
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

fn inverseSqrt(x: T) -> T {
    return 1.0 / sqrt(x);
}

fn radians(angle: T) -> T {
    return angle * 0.017453292519943295;
}

// The C library's functions take one number at a time; the polynomials of `maths` take a whole
// vector, since a function here takes the size of its arguments.
fn sin(x: T) -> T {
    return maths_sin(x);
}

fn cos(x: T) -> T {
    return maths_cos(x);
}

fn sinh(x: T) -> T {
    return maths_sinh(x);
}

fn cosh(x: T) -> T {
    return 0.5 * (exp(x) + exp(-x));
}

fn tanh(x: T) -> T {
    return maths_tanh(x);
}

fn atan2(y: T, x: T) -> T {
    return maths_atan2(y, x);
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
