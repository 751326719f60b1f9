// The coordinates of a contact shadow: see contact_shadows.py. Lengths are in half widths of its view, so
// that the casters stand over the square from −1 to 1.

const CONTACT_DEPTH = 128.0;  // of the view, whose middle is on the catcher's plane

// Where a point is across the plane, and in z its height above it.
fn to_contact_plane(contact: View, point: vec3f) -> vec3f {
    let place = (contact.clip_from_render * vec4f(point, 1.0)).xy;
    return vec3f(place, (dot(contact.clip_plane, vec4f(point, 1.0)) - 0.5) * CONTACT_DEPTH);
}

// The map covers the whole endless plane, with half its texels under the casters. So a shadow has no edge.
fn map_from_plane(place: vec2f) -> vec2f {
    return place * inverseSqrt(1.0 + place * place);
}

fn plane_from_map(place: vec2f) -> vec2f {
    return place * inverseSqrt(1.0 - place * place);
}
