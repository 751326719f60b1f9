// Sending a ray on: into the next wave if it can go at once, or else *parking* it.
//
// Each space has shaders of its own, so a ray that is bound for another space must wait until that
// space's passes run. It stays in its slot, marked with the space, until `admit.wgsl` queues it.

// #import trace/paths

const NOT_PARKED = NOTHING;
const PORTAL_SHADOW_LEVEL = 1u;

fn parking_index(slot: u32, level: u32) -> u32 {
    return 2u * job.slot_capacity + path_index(slot, level);
}

// The space that a ray waits for, or NOT_PARKED.
fn parked_for(slot: u32, level: u32) -> u32 {
    return lists[parking_index(slot, level)];
}

fn park(path: Path, level: u32) {
    lists[parking_index(path.slot, level)] = path.space;
    atomicAdd(&counters.parked[2u * path.space + level], 1u);
}

fn unpark(slot: u32, level: u32) {
    atomicAdd(&counters.parked[2u * parked_for(slot, level) + level], 0xffffffffu);  // which is −1
    lists[parking_index(slot, level)] = NOT_PARKED;
}

// The last thing that a shade pass does: have the path's next ray traced, unless it has ended.
fn send(path: Path, level: u32) {
    if is_ended(path) {
        return;
    }
    store_path(path, level);
    if path.space == job.space && path.exit_portal == NO_PORTAL && queue.is_last_wave == 0u {
        append_to_path_queue(path_index(path.slot, level));
    } else {
        park(path, level);
    }
}
