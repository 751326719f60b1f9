// The lengths of the queues, which never leave the device.
//
// A pass appends to a queue by adding to its counter atomically. `open_queue.wgsl` then moves the
// count to the queue's header, from which the next passes are dispatched indirectly.

// #import trace/job

const PATH_QUEUE = 0u;
const SHADOW_QUEUE = 1u;
const OUTLINE_QUEUE = 2u;

struct QueueHeader {
    workgroups: vec3u,  // the arguments of an indirect dispatch, with a thread for each ray
    count: u32,
    kind: u32,          // one of the three above
    wanted: u32,        // the flag of the instances that its rays can hit
    first: u32,         // of the path queue: where in `lists` it begins
    is_last_wave: u32,
}

// The host reads these after a list of commands; see layout.py.
struct Counters {
    appended: array<atomic<u32>, 3>,  // to each queue, since it was last opened
    traced: array<u32, 3>,            // from each queue in all
    portal_crossings: atomic<u32>,
    gave_up: atomic<u32>,             // 1 if a ray needed more iterations than the device allows
    events: atomic<u32>,              // in the inspector's log; see event_log.wgsl
    parked: array<atomic<u32>, 65536>,  // rays that wait for each space: paths, then portal shadow rays
}

@group(0) @binding(5) var<storage, read_write> counters: Counters;
