// Nested dielectrics (Schmidt and Budge, 2002). Light bends by the ratio of the indices on the two sides of
// a surface, and a solid knows only its own. So each path carries the set of solids that it is in. Where
// several overlap, the one with the highest number is what is there; media.py numbers them.

// A set of media is a vec3u with room for six numbers of 16 bits. Zero is the air, and an empty place.
fn lower_places(media: vec3u) -> vec3u {
    return media & vec3u(0xffffu);
}

fn upper_places(media: vec3u) -> vec3u {
    return media >> vec3u(16u);
}

fn innermost(media: vec3u) -> u32 {
    let highest = max(lower_places(media), upper_places(media));
    return max(highest.x, max(highest.y, highest.z));
}

fn is_within(media: vec3u, medium: u32) -> bool {
    return any(lower_places(media) == vec3u(medium)) || any(upper_places(media) == vec3u(medium));
}

fn without_medium(media: vec3u, medium: u32) -> vec3u {
    let lower = select(lower_places(media), vec3u(0u), lower_places(media) == vec3u(medium));
    let upper = select(upper_places(media), vec3u(0u), upper_places(media) == vec3u(medium));
    return lower | (upper << vec3u(16u));
}

// It takes the first empty place. If there is none, it is left out.
fn with_medium(media: vec3u, medium: u32) -> vec3u {
    let is_lower = any(lower_places(media) == vec3u(0u));
    let empty = select(upper_places(media), lower_places(media), is_lower) == vec3u(0u);
    let first = vec3<bool>(empty.x, empty.y && !empty.x, empty.z && !empty.y && !empty.x);
    return media | select(vec3u(0u), vec3u(medium << select(16u, 0u, is_lower)), first);
}

// Its absorption for each metre, and its index of refraction.
fn medium_properties(medium: u32) -> vec4f {
    return select(vec4f(0.0, 0.0, 0.0, 1.0), fetch(instances, MEDIA_ROW + max(medium, 1u) - 1u), medium > 0u);
}

// The fraction of light that is left after some distance through whatever a path is in.
fn medium_transmittance(media: vec3u, distance: f32) -> vec3f {
    if !HAS_ABSORPTION || !HAS_MEDIA {
        return vec3f(1.0);
    }
    return beer_lambert(medium_properties(innermost(media)).rgb, distance);
}

// What a ray finds at a hit, given the media that it was in.
struct Boundary {
    material: Material,    // with its index of refraction relative to what is outside it
    transmittance: vec3f,  // of the way there
    here: vec3u,           // the media of a ray that is reflected, or that passes through a hole
    beyond: vec3u,         // and of one that is refracted
}

fn boundary_at(interaction: SurfaceInteraction, hit: Hit, media: vec3u) -> Boundary {
    let m = interaction.material;
    let distance = hit.distance * depth_bias_factor(hit.instance);
    var boundary = Boundary(m, medium_transmittance(media, distance), media, media);
    if !is_solid(m) || m.opacity == 0.0 {
        return boundary;
    }

    // Find what else the ray is in. It may leave a solid that it never entered, if that is made of several
    // objects; then it is leaving the one that it is in.
    let own = medium_of(hit.instance);
    let enters = interaction.surface.front;
    let is_known = own > 0u && is_within(media, own);
    let others = without_medium(media, select(own, innermost(media), !enters && !is_known && own > 0u));

    // Where another solid touches this one, the ray crosses both surfaces at once.
    var others_beyond = others;
    let touching = touching_medium(hit);
    if touching > 0u {
        let leaves_it = is_within(others, touching);
        others_beyond = select(with_medium(others, touching), without_medium(others, touching), leaves_it);
    }
    boundary.beyond = select(others_beyond, with_medium(others_beyond, own), enters);

    // Compare the two sides. A flat sheet has no number, and outranks everything.
    let outside = innermost(select(others_beyond, others, enters));
    let inside = innermost(select(others, others_beyond, enters));
    let is_outranked = own > 0u && inside > own;
    let outer_ior = medium_properties(outside).w;
    boundary.material.ior = select(m.ior, medium_properties(inside).w, is_outranked) / outer_ior;
    if !enters && !is_outranked {  // its own absorption may vary over it, and is known best here
        boundary.transmittance = beer_lambert(m.absorption, distance);
    }

    // There is no surface inside a medium that outranks it, nor between two that are alike. Nor is there
    // one just behind the last, if that touched it and so has crossed it already.
    let s = interaction.surface;
    let is_just_behind = HAS_NESTED_MEDIA && distance * dot(s.geometric, s.view) < touching_gap(s.position);
    let is_repeat = is_just_behind && own > 0u && enters == is_known;
    let is_alike = outside > 0u && abs(boundary.material.ior - 1.0) < 1e-4 && all(m.color == vec3f(1.0));
    if is_repeat || is_alike || (is_outranked && inside == outside) {
        boundary.material.opacity = 0.0;
        boundary.here = select(boundary.beyond, media, is_repeat);
    }
    return boundary;
}
