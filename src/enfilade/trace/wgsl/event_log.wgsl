// The pixel inspector's log: what has happened to each slot's rays, as plain numbers, for events.py to read.
//
// All slots append to the one log. A slot has one ray in flight, so its own events are in order. The log
// follows the slots in the buffer `radiance`. That holds floats, which are exact for whole numbers up to 2²⁴.

// #import trace/paths

// The kinds of event. The functions that log them say what their rows hold.
const RAY_EVENT = 0u;
const PORTAL_SHADOW_RAY_EVENT = 1u;
const PORTAL_EVENT = 2u;
const SURFACE_EVENT = 3u;
const MATERIAL_EVENT = 4u;
const TERM_EVENT = 5u;
const SHADOW_RAY_EVENT = 6u;
const ARRIVAL_EVENT = 7u;
const BLOCKER_EVENT = 8u;

const ROWS_PER_EVENT = 4u;

// The count goes on when the log is full, which tells the host to try again with fewer samples.
fn log_event(kind: u32, slot: u32, number: u32, a: vec4f, b: vec4f, c: vec4f) {
    let index = atomicAdd(&counters.events, 1u);
    if index < MAX_EVENTS {
        let row = job.slot_capacity + ROWS_PER_EVENT * index;
        radiance[row] = vec4f(f32(kind), f32(slot), f32(job.space), as_float(number));
        radiance[row + 1u] = a;
        radiance[row + 2u] = b;
        radiance[row + 3u] = c;
    }
}

fn as_float(number: u32) -> f32 {
    return select(f32(number), -1.0, number == NOTHING);
}
