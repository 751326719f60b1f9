// Clears the flags of layer_found.wgsl, before a view is peeled. They are 256 bytes apart.

@group(0) @binding(0) var<storage, read_write> even_layers: array<u32>;
@group(0) @binding(1) var<storage, read_write> odd_layers: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if 64u * id.x < arrayLength(&even_layers) {
        even_layers[64u * id.x] = 0u;
        odd_layers[64u * id.x] = 0u;
    }
}
