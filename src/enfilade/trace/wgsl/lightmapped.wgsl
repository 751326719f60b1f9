// The ambient light on a matte surface, in a scene where some have a lightmap. It is filtered by hand.

// #import shading/lightmap

fn diffuse_irradiance(s: Surface) -> vec3f {
    if s.lightmap_uv.x > 0.0 {
        return lightmap_irradiance(s);
    }
    return baked_irradiance(s, s.normal);
}

fn lightmap_texel(place: vec2f) -> vec4f {
    let low = vec2u(place - 0.5);
    let high = min(low + 1u, textureDimensions(lightmap) - 1u);
    let weight = fract(place - 0.5);
    return mix(
        mix(textureLoad(lightmap, low, 0), textureLoad(lightmap, vec2u(high.x, low.y), 0), weight.x),
        mix(textureLoad(lightmap, vec2u(low.x, high.y), 0), textureLoad(lightmap, high, 0), weight.x),
        weight.y,
    );
}
