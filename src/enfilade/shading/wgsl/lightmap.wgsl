// A lightmap: the baked light on the still surfaces, as an image. It is an atlas of their charts (see
// bake/atlas.py), once for the fronts and once for the backs, and all that for each layer. Whoever imports this
// defines `lightmap_texel`, which filters it at a place that is given in texels.

@group(0) @binding(36) var lightmap: texture_2d<f32>;
@group(0) @binding(37) var<uniform> occluders: array<vec4f, OCCLUDER_SLOTS>;

fn lightmap_irradiance(s: Surface) -> vec3f {
    var light = lightmap_layer(s, 0u);
    if BAKED_LAYERS > 1u {
        light += lightmap_layer(s, 1u);
    }
    if BAKED_LAYERS > 2u {
        light += lightmap_layer(s, 2u);
    }
    return max(light, vec3f(0.0)) * unoccluded_fraction(s);
}

// Alpha is the exponent of a scale that all texels share, plus 128.
fn lightmap_layer(s: Surface, layer: u32) -> vec3f {
    let rows = textureDimensions(lightmap).y / (2u * BAKED_LAYERS);
    let texel = lightmap_texel(s.lightmap_uv + vec2f(0.0, f32(rows * (2u * layer + u32(!s.front)))));
    return layer_weight(layer) * texel.rgb * exp2(round(texel.a) - 128.0);
}

// Moving things were not there for the bake. Each counts as a ball, which hides its form factor of the light:
// the cosine, times its radius over its distance, squared. That is analytic ambient occlusion.
fn unoccluded_fraction(s: Surface) -> f32 {
    var fraction = 1.0;
    for (var i = 0u; i < OCCLUDER_COUNT; i++) {
        let to_center = occluders[i].xyz - s.position;
        let radius2 = occluders[i].w * occluders[i].w;
        let distance2 = max(dot(to_center, to_center), radius2 + 1e-30);
        fraction *= 1.0 - saturate(dot(to_center, s.geometric) * inverseSqrt(distance2)) * radius2 / distance2;
    }
    return fraction;
}
