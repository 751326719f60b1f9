// An empty picture; and what the opaque pieces and the outlines show, and how much the pieces cover.

const LOOKS = 89u;  // on a Fibonacci lattice, in a pixel that an edge may cross

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    sums[id.x] = vec4f(0.0);
    if id.x == 0u {
        status = Status(0u, 0u, 2u, 0u);
    }
    let middle = in_pixel(id.x, vec2f(0.5));
    let around = survey(middle);
    var fill = vec4f(0.0);
    if HAS_OPAQUE {
        let count = select(1u, LOOKS, abs(around.distance) < 0.71 * job.pixel);  // half its diagonal
        for (var n = 0u; ; n++) {
            let medium = medium_at(in_pixel(id.x, (vec2f(vec2u(n, 55u * n % count)) + 0.5) / f32(count)));
            fill += select(vec4f(0.0), vec4f(fill_of(medium), 1.0), is_opaque(medium));
            if n + 1u == count {
                break;
            }
        }
        fill /= f32(count);
    }
    fills[id.x] = fill + vec4f(outline_at(middle, around), 0.0);
}
