// The pass with which a space's waves begin: it queues the rays that were parked for this space.
// There is a thread for each slot. Rays that do not fit the queue stay parked for the next time.

// #import trace/parking
// #import trace/portal_table

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= job.slot_count || parked_for(slot, LEVEL) != job.space {
        return;
    }
    if append_to_path_queue(path_index(slot, LEVEL)) {
        unpark(slot, LEVEL);
        let path = load_path(slot, LEVEL);
        if path.exit_portal != NO_PORTAL {
            store_path(leave_portal(path), LEVEL);
            atomicAdd(&counters.portal_crossings, 1u);
        }
    }
}
