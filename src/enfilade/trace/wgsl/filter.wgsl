// Shadow rays that met something see-through are dimmed by it, and go on from its far side.

@group(0) @binding(9) var<storage, read_write> rays_out: array<Ray>;
@group(0) @binding(10) var<storage, read_write> cargo_out: array<ShadowPayload>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let hit = load_hit(id.x);
    var ray = load_ray(id.x);
    var t_max = 0.0;  // a ray that arrived, or was stopped, is not traced again
    if hit.instance != NOTHING {
        let c = interaction_of(ray, hit, 0.0);
        let light = load_shadow_payload(id.x).light * light_let_through(c, ray);
        cargo_out[id.x].light = light;
        ray.origin = c.surface.position - c.clearance;
        t_max = select(0.0, max(ray.t_max - hit.distance, 0.0), largest(light) > 0.0);
    }
    ray.t_max = t_max;
    rays_out[id.x] = ray;
    if t_max > 0.0 {
        atomicStore(&counters.onward, 1u);
    }
    check_loops();
}
