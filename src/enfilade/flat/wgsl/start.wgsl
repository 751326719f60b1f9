// The first pass of either renderer. It clears the sums, and finds out for each pixel what does not
// depend on any sample: what opaque primitives and the overlay show in it, and where it is open.
// #import flat/overlay
// #import flat/unhidden

@group(0) @binding(6) var<storage, read_write> open_discs: array<vec3f>;  // see probe_pixels.wgsl

const SUBSAMPLES = 89u;  // on a Fibonacci lattice, in a pixel that a surface may cross

// What shows inside an opaque primitive. A mirror is darker.
fn fill_color(primitive: u32) -> vec3f {
    let material = material_of(primitive);
    return material.color * (1.0 - 0.7 * material.reflectivity) + fetch(table, FIRST_EMISSION_RGB + primitive).rgb;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    sums[id.x] = vec4f(0.0);
    if id.x == 0u {
        status = Status(0u, 0u, 2u, 0u, 0u);
    }

    // Supersample the opaque primitives, if a surface is within half of the pixel's diagonal.
    let center = point_in_pixel(id.x, vec2f(0.5));
    let nearest = nearest_surface(center);
    let count = select(1u, SUBSAMPLES, HAS_OPAQUE && abs(nearest.distance) < 0.71 * job.pixel_size);
    var fill = vec3f(0.0);
    var kind = select(EXPOSED, BURIED, HAS_OPAQUE);
    var open_point = center;
    for (var n = 0u; HAS_OPAQUE; n++) {
        let point = point_in_pixel(id.x, (vec2f(vec2u(n, 55u * n % count)) + 0.5) / f32(count));
        let medium = medium_at(point);
        fill += select(vec3f(0.0), fill_color(medium), is_opaque(medium));
        kind = select(EXPOSED, kind, is_opaque(medium));
        open_point = select(point, open_point, is_opaque(medium));
        if n + 1u == count {
            break;
        }
    }
    let overlay = overlay_at(center, nearest);
    pixels[id.x] = Pixel(over(overlay, vec4f(fill / f32(count), 0.0)).rgb, kind);
    if OVERLAY_HIDES_LIGHT {
        unhidden[id.x] = 1.0 - overlay.a;
    }
    if HAS_AMBIENT {
        open_discs[id.x] = vec3f(open_point, select(abs(nearest.distance), 0.0, count > 1u));
    }
}
