// The sky over a shadow catcher, cut into sectors round the horizon and eight bands of height. A uniform sky
// would send as much light from each piece. This finds what each does send, over the mean of them all.

// #import live/view
// #import live/probe_levels
// #import shading/warps

@group(0) @binding(0) var probe_image: texture_cube<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    var mean = 0.0;
    for (var sector = 0u; sector < SECTORS; sector++) {
        mean += dot(four_bands(f32(sector), 0.0) + four_bands(f32(sector), 4.0), vec4f(0.125 / f32(SECTORS)));
    }
    return four_bands(floor(screen.pixel.x), 4.0 * floor(screen.pixel.y)) / mean;
}

fn four_bands(sector: f32, first: f32) -> vec4f {
    let lower = vec2f(piece(sector, first), piece(sector, first + 1.0));
    return vec4f(lower, piece(sector, first + 2.0), piece(sector, first + 3.0));
}

// Bands are equal steps in the squared sine of the elevation, which allows for Lambert's cosine.
fn piece(sector: f32, band: f32) -> f32 {
    let sine2 = (band + 0.5) / 8.0;
    let rows = transpose(view.clip_from_render);
    let frame = mat3x3f(unit(rows[0].xyz), unit(rows[1].xyz), unit(view.clip_plane.xyz));
    let direction = frame * vec3f(sqrt(1.0 - sine2) * on_circle((sector + 0.5) / f32(SECTORS)), sqrt(sine2));
    let level = probe_level(0.1, f32(textureDimensions(probe_image).x));
    // Under a black sky all count alike, as they do for ambient light.
    return dot(textureSampleLevel(probe_image, smooth_sampler, direction, level).rgb, vec3f(1.0)) + 1e-6;
}
