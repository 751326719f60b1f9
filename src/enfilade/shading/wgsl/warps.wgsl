// Warps: maps from a point `u` of the unit square to points and directions with a known probability
// density function (pdf). They are smooth, so numbers that were stratified stay so.

fn on_circle(turns: f32) -> vec2f {
    let angle = TAU * (turns - 0.5);
    return vec2f(cos(angle), sin(angle));
}

// Uniform on the unit disk, with the pdf 1/π. Without the square root, points would crowd the centre.
fn sample_disk(u: vec2f) -> vec2f {
    return sqrt(u.x) * on_circle(u.y);
}

// Uniform on a triangle, as barycentric coordinates. The pdf is one over its area.
fn sample_triangle(u: vec2f) -> vec3f {
    let root = sqrt(u.x);
    return vec3f(1.0 - root, root * (1.0 - u.y), root * u.y);
}

// Uniform on the spherical cap above z = `lowest`; −1 gives the whole sphere. Slices of a sphere
// that are equally thick have equal areas (Archimedes), so z is simply uniform.
fn sample_cap(u: vec2f, lowest: f32) -> vec3f {
    let depth = u.x * (1.0 - lowest);
    return vec3f(sqrt(max(depth * (2.0 - depth), 0.0)) * on_circle(u.y), 1.0 - depth);
}

fn cap_pdf(lowest: f32) -> f32 {
    return 1.0 / (TAU * (1.0 - lowest));
}

// Cosine-weighted on the hemisphere round +z, by Malley's method: lift a uniform point of the disk.
fn sample_cosine_hemisphere(u: vec2f) -> vec3f {
    return vec3f(sample_disk(u), sqrt(1.0 - u.x));
}

fn cosine_hemisphere_pdf(direction: vec3f) -> f32 {
    return max(direction.z, 0.0) / PI;
}

// Vogel's spiral (1979) fills a disk with a fixed number of taps, as a sunflower does with seeds.
// Each tap is turned from the last by the golden angle, and lies at this radius.
const GOLDEN_ROTATION = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

fn vogel_radius(tap: f32, taps: f32) -> f32 {
    return sqrt((tap + 0.5) / taps);
}
