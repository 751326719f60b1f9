// The photon pass begins as the camera's does, but each slot's ray comes from a lamp.

// #import trace/parking
// #import trace/photon_rows

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.slot_count {
        return;
    }
    let emitted = load_emitted_photon(id.x);
    var path: Path;
    path.slot = id.x;
    // It has a negative width, so that it `is_stopped_by_all`, backs of single-sided things too.
    path.ray = Ray(emitted.origin, ENDLESS, emitted.direction, -1e-20);
    path.throughput = vec3f(1.0);
    path.space = job.space;
    path.exit_portal = NO_PORTAL;
    store_path(path, 0u);
    park(path, 0u);
    store_photon(id.x, vec3f(0.0), vec3f(0.0), vec3f(0.0), vec3f(0.0));
}
