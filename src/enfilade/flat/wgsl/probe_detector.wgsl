// What ambient.wgsl does for a pixel, for `measure`. Each thread is given a point of a detector and its
// normal. It writes whether that is enclosed, and the fraction of the ambient light that it gets untraced.
// #import flat/paths

const DIRECTIONS = 64u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = fetch(given, id.x);
    let enclosed = is_enclosed(row.xy);
    var untraced = f32(!enclosed);
    for (var n = 0u; n < select(0u, DIRECTIONS, enclosed); n++) {
        // Light counts by its cosine to the normal, whose mean is 2 / π.
        let ray = Ray(row.xy, on_circle(sobol(DIRECTIONS * id.x + n, job.seed).x));
        untraced += f32(misses_every_target(ray)) * abs(dot(ray.direction, row.zw)) * 0.5 * PI / f32(DIRECTIONS);
    }
    sums[id.x] = vec4f(f32(enclosed), untraced, 0.0, 0.0);
}
