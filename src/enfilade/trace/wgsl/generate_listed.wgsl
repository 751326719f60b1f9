// In place of generate.wgsl, for rays that the host has listed: each "pixel" is one of them.

// #import trace/pixels
// #import trace/parking

@group(0) @binding(34) var listed_rays: texture_2d<u32>;  // two rows each, as a `Ray` has them

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.slot_count {
        return;
    }
    let start = fetch(listed_rays, 2u * pixel_of(id.x));
    let heading = fetch(listed_rays, 2u * pixel_of(id.x) + 1u);
    var path: Path;
    path.slot = id.x;
    path.ray = Ray(start.xyz, start.w, heading.xyz, heading.w);
    path.throughput = vec3f(1.0);
    path.space = job.space;
    path.exit_portal = NO_PORTAL;
    path.bounce_distance = 1.0;  // there is no bounce yet; see raycast.wgsl
    store_path(path, 0u);
    park(path, 0u);
    lists[parking_index(id.x, PORTAL_SHADOW_LEVEL)] = NOT_PARKED;
    radiance[id.x] = vec4f(0.0);
}
