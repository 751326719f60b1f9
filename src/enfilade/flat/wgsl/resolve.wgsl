// The last pass of light tracing. It empties the splat buffer into the sums, as radiance, and adds what
// is known without tracing. A batch with very long paths also empties it on the way, lest it overflow;
// IS_LAST is then false.
// #import flat/paths
// #import flat/splat_buffer
// #import flat/unhidden

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    let units = vec3i(
        atomicExchange(&splats[3u * id.x], 0),
        atomicExchange(&splats[3u * id.x + 1u], 0),
        atomicExchange(&splats[3u * id.x + 2u], 0),
    );
    let pixel = pixels[id.x];
    var ambient = fetch(table, AMBIENT_RGB_ROW).rgb;
    if HAS_AMBIENT && pixel.kind == ENCLOSED {
        let batch = u32(sums[id.x].w);
        let seed = pixel_seed(id.x);
        ambient = untraced_ambient_light(false, point_in_pixel(id.x, sobol(batch, seed)), sobol(batch, seed + 2u).x);
    }
    let radiance = vec3f(units) / units_per_watt() / (TAU * job.pixel_size) + ambient * f32(IS_LAST);
    sums[id.x] += vec4f(radiance * unhidden_fraction(id.x) * f32(pixel.kind != BURIED), 0.0) + vec4f(pixel.fill, 1.0) * f32(IS_LAST);
    if IS_LAST && id.x == 0u {
        status.batches += 1u;
    }
}
