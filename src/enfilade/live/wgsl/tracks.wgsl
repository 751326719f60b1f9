// Keyframe sampling: one thread finds the value of one track, in the clip that plays and at its time.
// scene/tracks.py has the same in NumPy, and rigs.py packs the tables.

@group(0) @binding(0) var<storage> playback: array<vec4f>;  // each model's clip and time
@group(0) @binding(1) var jobs: texture_2d<u32>;   // a track's model, its first span, and how many
@group(0) @binding(2) var spans: texture_2d<u32>;  // its keys in one clip
@group(0) @binding(3) var keys: texture_2d<u32>;   // times and values
@group(0) @binding(4) var<storage, read_write> track_values: array<vec4f>;

const STEP = 0u;
const SLERP = 2u;
const CUBIC = 3u;

struct Span {
    first_time: u32,
    count: u32,
    first_value: u32,
    interpolation: u32,
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < THREADS {
        let job = fetch_bits(jobs, id.x);
        let clock = playback[job.x];
        let words = fetch_bits(spans, job.y + min(u32(clock.x), job.z - 1u));
        track_values[id.x] = sample_track(Span(words.x, words.y, words.z, words.w), clock.y);
    }
}

fn sample_track(span: Span, time: f32) -> vec4f {
    // Find the last key that is not later, by binary search, and how far it is to the next.
    var key = 0u;
    for (var stride = 1u << firstLeadingBit(span.count); stride > 0u; stride >>= 1u) {
        let later = min(key + stride, span.count - 1u);
        key = select(key, later, time_of(span, later) <= time);
    }
    let next = min(key + 1u, span.count - 1u);
    let seconds = time_of(span, next) - time_of(span, key);
    let t = saturate((time - time_of(span, key)) / max(seconds, 1e-9));

    // Hermite's cubic. Each key has three values: an in-tangent, its own, and an out-tangent.
    if span.interpolation == CUBIC {
        let eased = mix(value_of(span, 3u * key + 1u), value_of(span, 3u * next + 1u), t * t * (3.0 - 2.0 * t));
        let bend = (1.0 - t) * value_of(span, 3u * key + 2u) - t * value_of(span, 3u * next);
        return eased + t * (1.0 - t) * seconds * bend;
    }
    if span.interpolation == SLERP {
        return slerp(value_of(span, key), value_of(span, next), t);
    }
    return mix(value_of(span, key), value_of(span, next), select(t, 0.0, span.interpolation == STEP));
}

fn time_of(span: Span, key: u32) -> f32 {
    return fetch(keys, span.first_time + key).x;
}

fn value_of(span: Span, index: u32) -> vec4f {
    return fetch(keys, span.first_value + index);
}

// Spherical linear interpolation by the shorter arc (Ken Shoemake, 1985), unnormalised. Sines are
// coarse near zero on some GPUs, so over a short arc it is linear.
fn slerp(start: vec4f, end: vec4f, t: f32) -> vec4f {
    let cosine = dot(start, end);
    let linear = vec2f(1.0 - t, t);
    let weights = select(sin(acos(min(abs(cosine), 1.0)) * linear), linear, abs(cosine) > 0.999);
    return start * weights.x + select(end, -end, cosine < 0.0) * weights.y;
}
