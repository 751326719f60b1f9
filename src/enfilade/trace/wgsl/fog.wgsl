// Fog along rays. It dims lines of sight, in mirrors and through glass and portals too, but not the
// lighting: neither shadow rays, nor the path tracer's rays after a diffuse bounce.

// #import trace/light_terms
// #import trace/portals

// With a transparent background, a ray that may yet miss everything must keep enough to be followed.
const LEAST_TRANSMITTANCE = 1e-3;

// The path after the fog on its way to a portal, or else to its hit.
fn through_fog(path: Path, crossing: Crossing, hit: Hit) -> Path {
    let misses = crossing.portal == NOTHING && hit.instance == NOTHING;
    let sees_background = misses && path.bounces == 0u;  // which has the fog's colour
    if !HAS_FOG || sees_background || (IS_PATH && path.has_diffuse_bounce) {
        return path;
    }
    var distance = select(crossing.distance, ENDLESS, misses);
    if crossing.portal == NOTHING && !misses {
        distance = hit.distance * depth_bias_factor(hit.instance);
    }
    var left = select(fog_transmittance(distance), 0.0, misses);
    if IS_TRANSPARENT && path.bounces == 0u && path.portal_level == 0.0 {
        left = max(left, LEAST_TRANSMITTANCE / transmittance_from_eye(path));
    }
    add_term(FOG_LIGHT, path, (1.0 - left) * fog_color(path.ray.direction));
    var next = path;
    next.throughput *= max(left, 1e-30);
    return next;
}

// What fog has left of a ray that has come straight from the eye, as far as its origin.
fn transmittance_from_eye(path: Path) -> f32 {
    if !HAS_FOG || path.layers == 0u {
        return 1.0;
    }
    return max(fog_transmittance(dot(path.ray.origin - job.eye, path.ray.direction)), LEAST_TRANSMITTANCE);
}
