// A shadow ray's payload: the light that a slot gains if nothing is in the ray's way.

struct ShadowPayload {
    light: vec3f,
    slot: u32,
}

// A bit of `slot`. It marks a shadow catcher's rays, whose light is a factor for the slot's path.
const DIMS_PATH = 0x80000000u;

@group(0) @binding(23) var<storage, read_write> shadow_payloads: array<ShadowPayload>;
