// In place of transmission.wgsl, for a draw that has no backdrop.

fn transmitted_light(m: Material, s: Surface) -> vec4f {
    return vec4f(0.0, 0.0, 0.0, 1.0);
}
