// One level of the denoiser's edge-avoiding à-trous filter: 3 × 3 taps, SPACING pixels apart.
//
// It is written as diffusion. Light flows between two pixels by a weight on which both agree, so what one
// gains the other loses, and the picture keeps its brightness. A firefly is spread out, not thrown away.

// How far two pixels may differ before their weight falls to 1/e. Normals and albedos are compared by
// their squared differences, and depths by their ratio.
const NORMAL_TOLERANCE = 0.4;
const ALBEDO_TOLERANCE = 4.0;
const DEPTH_TOLERANCE = 0.08;
// Taps that have been filtered share their noise, so less of it cancels than the formula says.
const CORRELATION = 1.2;

struct Tap {
    light: vec3f,
    variance: f32,
    albedo: vec3f,
    slope: f32,
    normal: vec3f,
    depth: f32,
}

fn apply(pixel: Pixel) -> vec4f {
    let here = tap_at(pixel.index);
    let place = vec2f(pixel.uv.x, 1.0 - pixel.uv.y) * pixel.size;
    var inflow = vec3f(0.0);
    var variance = 0.0;
    var own_share = 1.0;
    for (var n = 0; n < 9; n++) {
        let step = vec2f(f32(n % 3 - 1), f32(n / 3 - 1));
        let at = place + SPACING * step;
        if n == 4 || any(at < vec2f(0.0)) || any(at > pixel.size) {
            continue;
        }
        // The binomial kernel has 1/8 at the sides and 1/16 at the corners.
        let there = tap_at(pixel.index + vec2i(SPACING * step));
        let weight = 0.9 / (8.0 * dot(step, step)) * likeness(here, there);

        // A dark pixel holds little light, so the flow is limited by the darker of the two.
        let share = weight * min(here.albedo, there.albedo) / here.albedo;
        inflow += share * (there.light - here.light);
        variance += mean(share) * mean(share) * there.variance;
        own_share -= mean(share);
    }
    return vec4f(here.light + inflow, CORRELATION * (variance + own_share * own_share * here.variance));
}

// The edge-stopping function: 1 for pixels that differ by nothing, and near 0 across an edge.
fn likeness(a: Tap, b: Tap) -> f32 {
    let light = mean((a.light - b.light) * (a.light - b.light)) / (a.variance + b.variance + 1e-30);
    let normal = dot(a.normal - b.normal, a.normal - b.normal) / NORMAL_TOLERANCE;
    let albedo = dot(a.albedo - b.albedo, a.albedo - b.albedo) / (mean(a.albedo) * mean(b.albedo));
    let depth = abs(a.depth - b.depth) / (DEPTH_TOLERANCE + 4.0 * SPACING * min(a.slope, b.slope));
    return exp(-min(light + normal + albedo / ALBEDO_TOLERANCE + depth, 80.0));
}

fn tap_at(index: vec2i) -> Tap {
    let signal = load_signal(index);
    let reflectance = load_reflectance(index);
    let surface = load_surface(index);
    let albedo = select(reflectance.rgb, vec3f(1.0), IS_ALPHA);
    return Tap(signal.rgb, signal.w, albedo, reflectance.w, surface.xyz, surface.w);
}

fn mean(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}
