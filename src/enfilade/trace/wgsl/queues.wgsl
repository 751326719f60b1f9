// The queue of rays that a pass works on. wavefront.py shows how the passes fit together.
//
// Shadow rays and outline rays lie in their queue one after another. A path's ray stays in its slot,
// and the path queue only lists where those are (Laine, Karras and Aila, 2013).

// #import trace/counters
// #import trace/rays

struct RayAndHit {
    ray: Ray,
    hit: Hit,
}

@group(0) @binding(4) var<uniform> queue: QueueHeader;
@group(0) @binding(6) var<storage, read_write> rays: array<RayAndHit>;
// Four lists, each as long as the slots' capacity. Two take turns as the path queue, and two say
// where rays are parked (see parking.wgsl).
@group(0) @binding(7) var<storage, read_write> lists: array<u32>;

// The index in `rays` of the ray that a thread works on.
fn queued_ray(thread: u32) -> u32 {
    if queue.kind == PATH_QUEUE {
        return lists[queue.first + thread];
    }
    return thread;
}

// Adds a ray to the next wave. Returns false if that is full.
fn append_to_path_queue(index: u32) -> bool {
    let position = atomicAdd(&counters.appended[PATH_QUEUE], 1u);
    if position < job.max_rays {
        lists[job.slot_capacity - queue.first + position] = index;
    }
    return position < job.max_rays;
}

// Once a thread has made 65,535 iterations of its loops, Mesa's software driver silently ends each
// loop after one. So finish with a loop of two, and see whether it is allowed both.
fn check_loops() {
    var iterations = 0u;
    for (; iterations < stored_job.two; iterations++) {}
    if iterations != 2u {
        atomicStore(&counters.gave_up, 1u);
    }
}
