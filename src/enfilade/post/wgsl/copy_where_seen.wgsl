// Copies one buffer of pixels to another. With a SPACE_AND_ONE, only those that see that space: the guide
// "direction" is as long as one more than the number of its pixel's space.

@group(0) @binding(0) var<storage> source: array<vec4f>;
@group(0) @binding(1) var<storage> directions: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> output: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&output) && (SPACE_AND_ONE == 0.0 || round(length(directions[id.x].xyz)) == SPACE_AND_ONE) {
        output[id.x] = source[id.x];
    }
}
