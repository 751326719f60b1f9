// Ambient occlusion from a height field, by visibility bitmasks (Therrien, Levesque and Gilet, 2023).
//
// From a point of the plane, march outwards in some direction. At each step the casters hide the sky
// between the elevations of their underside and their top. One bit stands for each 32nd of the light from
// that direction, so what is hidden twice counts once, and light still gets in under a table.

// #import live/contact_plane
// #import live/view
// #import shading/warps

@group(0) @binding(0) var heights: texture_2d<f32>;  // see contact_heights.wgsl
@group(0) @binding(1) var sectors: texture_2d<f32>;  // see contact_sky.wgsl

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let point = plane_from_map(screen.place);
    // The texels of each 4×4 block take different directions and steps, which the blur then averages.
    let cell = vec2u(screen.pixel.xy) & vec2u(3u);
    let turn = f32(4u * cell.y + cell.x);

    // From outside the casters' circle, look only at the fan of directions that can meet it.
    let fan = select(1.0, asin(min(1.42 / length(point), 1.0)) / PI, length(point) > 1.42);  // in turns
    let towards = select(0.0, atan2(point.y, point.x + 1e-9) / TAU, fan < 1.0);  // `on_circle` reverses it

    var hidden = 0.0;
    for (var i = 0u; i < DIRECTIONS; i++) {
        let number = 16.0 * f32(i) + turn + 0.5;
        let azimuth = fract(towards + fan * (number / (16.0 * f32(DIRECTIONS)) - 0.5));
        hidden += hidden_light(point, azimuth, fract(number * vec2f(0.7548777, 0.5698403)));  // Roberts's R2
    }
    return vec4f(hidden * fan / f32(DIRECTIONS));
}

fn hidden_light(point: vec2f, azimuth: f32, jitter: vec2f) -> f32 {
    // Find the stretch of the ray that is in the height field.
    let direction = on_circle(azimuth) + 1e-9;
    let enters = (-sign(direction) - point) / direction;
    let leaves = (sign(direction) - point) / direction;
    let first = max(max(enters.x, enters.y), 0.0);
    let last = max(min(leaves.x, leaves.y), first);

    // March along it, in steps that grow with the distance.
    let size = vec2f(textureDimensions(heights));
    let start = sqrt(first);
    let stride = (sqrt(last) - start) / f32(STEPS);
    var mask = 0u;
    var density = 0.0;
    for (var step = 0u; step < STEPS; step++) {
        let roots = start + stride * (f32(step) + vec3f(0.0, jitter.x, 1.0));
        let reach = roots * roots;  // where the step begins, is sampled, and ends
        let uv = vec2f(0.5, -0.5) * (point + reach.y * direction) + 0.5;
        let column = textureLoad(heights, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0);
        let top = column.x;
        let bottom = -column.y;
        // A thin sheet hides all that lies between the step's two ends.
        let low = min(sine2(bottom, reach.y), sine2(top, reach.z));
        let high = max(sine2(top, reach.y), sine2(bottom, reach.x));
        let is_caster = top > 0.0 && last > first;
        mask |= select(0u, bits_below(high, jitter.y) & ~bits_below(low, jitter.y), is_caster);
        density = max(density, select(0.0, column.z, is_caster));
    }

    // Weigh each four bits by the light from their band of the sky.
    let count = textureDimensions(sectors).x;
    let sector = min(u32(azimuth * f32(count)), count - 1u);
    let lower = vec4f(countOneBits((vec4u(mask) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u)));
    let upper = vec4f(countOneBits((vec4u(mask) >> vec4u(16u, 20u, 24u, 28u)) & vec4u(15u)));
    let light = dot(lower, textureLoad(sectors, vec2u(sector, 0u), 0))
        + dot(upper, textureLoad(sectors, vec2u(sector, 1u), 0));
    return density * light / 32.0;
}

// The squared sine of an elevation is the fraction of a uniform sky's light that comes from below it.
fn sine2(height: f32, distance: f32) -> f32 {
    return height * height / (height * height + distance * distance + 1e-12);
}

fn bits_below(fraction: f32, jitter: f32) -> u32 {
    let count = u32(32.0 * fraction + jitter);
    return select((1u << (count & 31u)) - 1u, 0xffffffffu, count > 31u);
}
