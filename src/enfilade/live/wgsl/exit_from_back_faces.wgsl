// The way out of a solid of any shape, from a picture of its back faces (after Chris Wyman, 2005). A point
// is inside if it is in front of the back face at its own pixel. That face's tangent plane also tells where
// the ray may leave, which makes a step of Newton's method. Bisection keeps those steps within bounds.

// #import live/back_face_texel

@group(1) @binding(12) var back_faces: texture_2d<f32>;

const INTERNAL_REFLECTIONS = 5u;
const EXIT_STEPS = 10u;
const CREASE = 0.03;  // about half the angle, in radians, that a smooth face turns in half a pixel
const NO_BOUND = 1e30;

fn exit_from(origin: vec3f, direction: vec3f, pixel_width: f32) -> Exit {
    let axes = view_axes();
    let center = solid_placement()[3];
    var exit = Exit(0.0, vec3f(0.0));
    var inside = 0.0;  // the ray is known to be so at this distance
    var outside = NO_BOUND;
    var t = 4.0 * pixel_width;
    for (var step = 0u; step < EXIT_STEPS; step++) {
        // Look up the back face on the line of sight through the point.
        let point = origin + t * direction;
        let texel = back_face_at(screen_uv(point));
        let is_there = texel.w == item_tag();
        let sight = view.eye.w * point - view.eye.xyz;
        let to_face = sight * (texel.z - dot(point - center, axes[2])) / dot(sight, axes[2]);
        let is_inside = is_there && dot(to_face, sight) > 0.0;
        inside = select(inside, t, is_inside);
        outside = select(t, outside, is_inside);

        // Intersect the ray with its tangent plane.
        let normal = back_face_normal(texel, axes);
        let to_plane = dot(to_face, normal) / dot(direction, normal);
        let meets = is_there && dot(direction, normal) > 0.02;
        if meets {
            exit = Exit(max(t + to_plane, 0.0), normal);
        }
        if meets && abs(to_plane) < 0.25 * pixel_width {
            break;
        }

        // Go there, but not so far at once as to jump a gap. Failing that, halve what is left.
        let next = min(select(NO_BOUND, t + to_plane, meets), 6.0 * t);
        t = select(0.5 * (inside + outside), next, inside < next && next < outside);
    }
    return exit;
}

// Filtered, except across a crease or an outline.
fn back_face_at(uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(back_faces));
    let nearest = textureLoad(back_faces, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0);
    let filtered = textureSampleLevel(back_faces, backdrop_sampler, uv, 0.0);
    let is_inside = abs(filtered.w - nearest.w) < 0.01;
    let is_smooth = is_inside && distance(filtered.xy, nearest.xy) < CREASE;
    return select(nearest, filtered, vec4(is_smooth, is_smooth, is_inside, false));
}
