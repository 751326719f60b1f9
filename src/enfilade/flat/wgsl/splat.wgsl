// Splatting, the third pass of light tracing: each segment is rasterised into the splat buffer.
//
// This is a track-length estimator. A pixel's mean radiance is the sum of power × length within it,
// over 2π × its area. So a slanting line, which is longer in each column that it crosses, leaves more.
// #import flat/paths
// #import flat/segments
// #import flat/splat_buffer

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Several threads share the segments of one path.
    let path = id.x % bounce_range.rays;
    let count = select(0u, paths[path].segments, id.x < bounce_range.rays * LANES);
    for (var n = id.x / bounce_range.rays; n < count; n += LANES) {
        let seed = (bounce_range.first + n) * RAYS + path + GOLDEN * status.batches + hash(job.seed);
        let segment = segments[n * bounce_range.rays + path];
        // Each call is compiled apart, so the usual one pays nothing for the other.
        if HAS_AMBIENT && status.has_enclosed != 0u && any(segment.power < vec3f(0.0)) {
            splat(segment, random_pair(seed), true);
        } else {
            splat(segment, random_pair(seed), false);
        }
    }
}

// An enclosed pixel was given no ambient light. Of an ambient line it needs the lit part, and not the
// shadow that the segment holds. So if there are such pixels, the `whole_line` is drawn.
fn splat(segment: Segment, u: vec2f, whole_line: bool) {
    // Work in pixels, with x along the axis that the line follows more closely.
    let is_steep = abs(segment.direction.y) > abs(segment.direction.x);
    let start = (segment.start - job.corner) * vec2f(1.0, -1.0) / job.pixel_size;
    let origin = select(start, start.yx, is_steep);
    let direction = select(segment.direction * vec2f(1.0, -1.0), segment.direction.yx * vec2f(-1.0, 1.0), is_steep);
    let size = vec2f(select(job.size, job.size.yx, is_steep));
    let strides = select(vec2u(1u, job.size.x), vec2u(job.size.x, 1u), is_steep);
    let slope = direction.y / direction.x;
    let end = origin.x + direction.x * min(segment.length / job.pixel_size, 1e9);
    let extent = vec2f(min(origin.x, end), max(origin.x, end));

    // Clip to the tile.
    let drawn = select(extent, vec2f(0.0, size.x), whole_line);
    let sides = origin.x + (vec2f(0.0, size.y) - origin.y) / select(slope, 1e-12, abs(slope) < 1e-12);
    let low = max(max(drawn.x, min(sides.x, sides.y)), 0.0);
    let high = min(min(drawn.y, max(sides.x, sides.y)), size.x);

    // Sample each column at a random place, and round at random, which keeps the mean exact. A segment
    // that is shorter than a column gets one sample, weighted by its length.
    let first = select(ceil(low - u.x) + u.x, mix(low, high, u.x), high - low < 1.0);
    let per_column = to_rgb(segment.power, segment.wavelength) * units_per_watt() / abs(direction.x) * min(high - low, 1.0);
    for (var x = first; x < high; x += 1.0) {
        let y = clamp(origin.y + (x - origin.x) * slope, 0.0, size.y - 0.5);
        let pixel = u32(x) * strides.x + u32(y) * strides.y;
        var light = per_column;
        if HAS_ABSORPTION {
            light *= exp(-segment.medium * abs((x - origin.x) / direction.x) * job.pixel_size);
        }
        if whole_line {
            light *= f32(extent.x <= x && x < extent.y) - f32(pixels[pixel].kind == ENCLOSED);
        }
        let units = vec3i(floor(clamp(light, vec3f(-1e8), vec3f(1e8)) + u.y));
        atomicAdd(&splats[3u * pixel], units.r);
        atomicAdd(&splats[3u * pixel + 1u], units.g);
        atomicAdd(&splats[3u * pixel + 2u], units.b);
    }
}
