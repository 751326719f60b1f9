// Toon's outline, found before shading. A point is on it if the ray would have missed the object,
// had it been a little to one side. So a ring of such rays is traced, against outlined things only.

@group(0) @binding(25) var<storage, read_write> outline_rays_out: array<Ray>;
@group(0) @binding(26) var<storage, read_write> outline_places_out: array<vec4u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    let hit = load_hit(id.x);
    var place = NOTHING;
    if hit.instance != NOTHING && (load_instance(hit.instance).flags & OUTLINED) != 0u {
        let path = load_path(id.x);
        let c = interaction_of(ray, hit, f32(has(path, REFLECTED)));
        let radius = c.material.outline * c.width * job.widths_per_pixel;
        let around = frame_around(ray.direction);
        let turn = f32(path.own.y) * 0.381966;
        place = atomicAdd(&counters.lit, 1u) * OUTLINE_RAYS;
        for (var i = 0u; i < OUTLINE_RAYS; i++) {
            let way = on_circle(fract((f32(i) + turn) / f32(OUTLINE_RAYS)));
            let aside = around * vec3f(radius * way, 0.0);
            let t_max = hit.distance + outline_depth(c.surface, aside);
            outline_rays_out[place + i] = Ray(ray.origin + aside, t_max, ray.direction, c.width);
        }
    }
    outline_places_out[id.x] = vec4u(place);
    check_loops();
}
