// How a shade pass asks for shadow rays. It does not wait for the answer: it works the light out as
// if nothing were in the way, and `gather.wgsl` adds it to the slot if nothing is.

// #import trace/shadow_buffers

// Makes room for all of one hit's rays, side by side, and returns the index of the first.
fn reserve_shadow_rays() -> u32 {
    return atomicAdd(&counters.appended[SHADOW_QUEUE], job.rays_per_hit);
}

// Returns 1 if the ray carries any light, and so will be traced.
fn write_shadow_ray(index: u32, ray: Ray, light: vec3f, slot: u32) -> u32 {
    let has_light = max_component(light) > 0.0;
    shadow_rays[index].ray = Ray(ray.origin, select(0.0, ray.t_max, has_light), ray.direction, ray.width);
    shadow_payloads[index] = ShadowPayload(select(vec3f(0.0), light, has_light), slot);
    record_shadow_ray(slot, index, ray, light);
    return u32(has_light);
}

// Fills entries that a hit has no use for. A ray of no length is not traced, and counts as arriving.
fn write_no_shadow_rays(first: u32, end: u32, slot: u32) {
    for (var index = first; index < end; index++) {
        shadow_rays[index].ray.t_max = 0.0;
        shadow_payloads[index] = ShadowPayload(vec3f(0.0), slot);
    }
}
