// The intersect pass: the nearest thing that each ray meets.

@group(0) @binding(9) var<storage, read_write> hits_out: array<Hit>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    hits_out[id.x] = closest_hit(load_ray(id.x));
    check_loops();
}
