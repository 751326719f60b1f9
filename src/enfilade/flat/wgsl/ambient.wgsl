// The ambient light as a control variate. Most points get nearly all of it, so both renderers give a
// pixel the whole of it, and estimate only what objects take away. In an open scene that leaves little
// noise. At a point that is shut off it leaves the most, where the answer is plain black. So a few
// probe rays tell the two apart beforehand, and an *enclosed* point estimates the light that arrives.
// Both estimators are unbiased, so a wrong guess costs only noise.

const PROBES = 16u;
const PROBE_CROSSINGS = 8u;

// Whether a tenth of each channel comes straight along a ray, through whatever is clear.
fn sees_ambient_light(ray: Ray) -> bool {
    var throughput = vec3f(1.0);
    var t = 0.0;
    for (var n = 0u; n < PROBE_CROSSINGS && all(throughput > vec3f(0.1)); n++) {
        let hit = closest_hit_within(ray, vec2f(t, UNBOUNDED));
        if hit.primitive == NONE {
            return true;
        }
        let material = material_of(hit.primitive);
        let inside = select(0.0, hit.crossing.t - t, hit.crossing.side < 0.0);
        throughput *= material.refractivity * material.color * exp(-material.absorption * inside);
        t = hit.crossing.t + 0.25 * epsilon_at(hit.primitive, ray.origin + hit.crossing.t * ray.direction);
    }
    return false;
}

// One probe may get out, as through a small window. Each turns 7/16 from the last, so that the first
// few settle it for most points.
fn is_enclosed(point: vec2f) -> bool {
    var escapes = 0u;
    for (var n = 0u; n < PROBES && escapes < 2u; n++) {
        escapes += u32(sees_ambient_light(Ray(point, on_circle((f32(7u * n % PROBES) + 0.4) / f32(PROBES)))));
    }
    return escapes < 2u;
}

// No ray is ever sampled along such a one, so its ambient light must be added at an enclosed point.
// Light tracing samples whole lines, so there a target behind the point counts too.
fn misses_every_target(ray: Ray) -> bool {
    var misses = true;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        let inside = span_in_circle(target_circle(n), ray);
        misses &= inside.y <= select(0.0, inside.x, IS_LIGHT_TRACING);
    }
    return misses;
}

// The ambient light that a sample is given without tracing, in RGB. `u` is a uniform number.
fn untraced_ambient_light(is_exposed: bool, point: vec2f, u: f32) -> vec3f {
    return fetch(table, AMBIENT_RGB_ROW).rgb * f32(is_exposed || misses_every_target(Ray(point, on_circle(u))));
}
