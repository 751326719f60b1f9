// The ambient light of a surface that has a lightmap: one lookup, which the sampler filters.

// #import shading/lightmap

@group(0) @binding(38) var lightmap_sampler: sampler;

fn ambient_at(s: Surface, pixel: vec2f) -> vec3f {
    return lightmap_irradiance(s);
}

fn lightmap_texel(place: vec2f) -> vec4f {
    return textureSampleLevel(lightmap, lightmap_sampler, place / vec2f(textureDimensions(lightmap)), 0.0);
}
