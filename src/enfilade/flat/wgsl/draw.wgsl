// `scatter`, third pass: each segment leaves its light in the pixels that it crosses.
//
// A pixel's mean radiance is the sum of power × length within it, over 2π × its area. So a slanting
// line, which is longer in each column that it crosses, leaves more there.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Several threads share the segments of one ray.
    let ray = id.x % this_round.rays;
    let count = select(0u, paths[ray].count, id.x < this_round.rays * LANES);
    for (var n = id.x / this_round.rays; n < count; n += LANES) {
        draw(segments[n * this_round.rays + ray], (this_round.first + n) * RAYS + ray);
    }
}

fn draw(s: Segment, number: u32) {
    // In pixels, with x along the axis that the line follows more closely.
    let is_steep = abs(s.direction.y) > abs(s.direction.x);
    let start = (s.start - job.corner) * vec2f(1.0, -1.0) / job.pixel;
    let origin = select(start, start.yx, is_steep);
    let way = select(s.direction * vec2f(1.0, -1.0), s.direction.yx * vec2f(-1.0, 1.0), is_steep);
    let size = vec2f(select(job.size, job.size.yx, is_steep));
    let strides = select(vec2u(1u, job.size.x), vec2u(job.size.x, 1u), is_steep);

    let slope = way.y / way.x;
    let end = origin.x + way.x * min(s.length / job.pixel, 1e9);
    let sides = origin.x + (vec2f(0.0, size.y) - origin.y) / select(slope, 1e-12, abs(slope) < 1e-12);
    let low = max(max(min(origin.x, end), min(sides.x, sides.y)), 0.0);
    let high = min(min(max(origin.x, end), max(sides.x, sides.y)), size.x);

    // Crossing each column at a random place, and rounding at random, keeps the mean exact.
    let u = random_pair(number + 0x9e3779b9u * status.batches + hash(job.seed));
    let first = ceil(low - u.x) + u.x;
    var light = as_seen(s.light, s.wavelength) * steps_a_watt() / abs(way.x);
    let last = select(0.0, high, s.length > 0.0);
    for (var x = first; x < last; x += 1.0) {
        let y = clamp(origin.y + (x - origin.x) * slope, 0.0, size.y - 0.5);
        var left = light;
        if HAS_ABSORPTION {
            left *= exp(-s.absorption * abs((x - origin.x) / way.x) * job.pixel);
        }
        let steps = vec3i(floor(clamp(left, vec3f(-1e8), vec3f(1e8)) + u.y));
        let at = 3u * (u32(x) * strides.x + u32(y) * strides.y);
        atomicAdd(&deposits[at], steps.r);
        atomicAdd(&deposits[at + 1u], steps.g);
        atomicAdd(&deposits[at + 2u], steps.b);
    }
}
