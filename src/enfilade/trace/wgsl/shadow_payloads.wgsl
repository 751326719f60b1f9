// A shadow ray's payload: the light that a slot gains if nothing is in the ray's way.

struct ShadowPayload {
    light: vec3f,
    slot: u32,
}

@group(0) @binding(23) var<storage, read_write> shadow_payloads: array<ShadowPayload>;
