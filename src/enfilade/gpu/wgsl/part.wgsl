// The entry point that the runner gives every compute shader, so that a dispatch can be run in
// parts (see `dispatching.py`). The shader's own `main` has been renamed `invocation`.

struct DispatchPart {
    first: u32,       // how many workgroups the earlier parts had
    step: u32,        // from one block of workgroups to the next that is run
    blocks: u32,
    workgroups: u32,  // in the whole dispatch, which may not fill its last block
}

@group(PART_GROUP) @binding(0) var<uniform> dispatch_part: DispatchPart;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = dispatch_part.first + group.x;
    let block = (place / DISPATCH_BLOCK * dispatch_part.step) % dispatch_part.blocks;
    let workgroup = block * DISPATCH_BLOCK + place % DISPATCH_BLOCK;
    if workgroup < dispatch_part.workgroups {
        invocation(vec3u(64u * workgroup + thread, 0u, 0u));
    }
}
