// Draws one mip level of the backdrop that transmission.wgsl reads. The first is a copy of the picture.
// The rest are a Gaussian pyramid (Burt and Adelson, 1983): four bilinear lookups weigh the texels of the
// level before by 1, 3, 3, 1 along each axis.

// #import live/layer_found

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let uv = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u));
    return Corner(unless_skipped(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0)), uv);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    if IS_COPY {
        return textureLoad(source, vec2u(corner.uv * size), 0);
    }
    let along = 0.75 / size;
    let across = vec2f(along.x, -along.y);
    let uv = corner.uv;
    let diagonal = source_at(uv + along) + source_at(uv - along);
    return (diagonal + source_at(uv + across) + source_at(uv - across)) / 4.0;
}

fn source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv, 0.0);
}
