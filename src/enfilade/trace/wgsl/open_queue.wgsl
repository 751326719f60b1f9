// The pass that opens a queue: the rays that were appended to it become those that the next passes
// work on. One thread does what would otherwise take a round trip to the host.

// #import trace/counters

@group(0) @binding(4) var<storage, read_write> header: QueueHeader;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 0u {
        return;
    }
    var count = atomicExchange(&counters.appended[header.kind], 0u);
    if header.kind == PATH_QUEUE {
        // This queue is read while the next is written, so two lists take turns.
        header.first = job.slot_capacity - header.first;
        header.is_last_wave = u32(IS_LAST_WAVE);
        count = min(count, job.max_rays);
    }
    header.count = count;
    header.workgroups = vec3u((count + 63u) / 64u, 1u, 1u);
    counters.traced[header.kind] += count;
}
