// In place of refraction.wgsl, for a thin wall.

fn refracted_light(m: Material, s: Surface) -> vec4f {
    return vec4f(0.0);
}
