// From a path's ray to the surface that it meets next, with the media on both sides; and what those
// media do to light. Both renderers use this, since light can be followed in either direction.

struct PathState {
    ray: Ray,
    throughput: vec3f,
    medium: u32,
}

struct SurfaceInteraction {
    t: f32,            // UNBOUNDED if the ray escapes
    at: SurfacePoint,  // with its normal towards the ray
    next_medium: u32,  // on the other side
    primitive: u32,    // whose material the surface has; NONE if it is hidden inside another
    hit: Hit,
    is_thin_lens: bool,  // and no primitive's surface
}

fn intersect(path: PathState, t_min: f32) -> SurfaceInteraction {
    let hit = closest_hit(path.ray, t_min);
    var at: SurfacePoint;
    var next_medium = hit.primitive;
    if (HAS_BOUNCES || HAS_MEDIA || HAS_CONTACTS || IS_LIGHT_TRACING) && hit.primitive != NONE {
        at = surface_point_near(hit.primitive, hit.crossing.local);
        at.normal *= hit.crossing.side;
        if HAS_MEDIA || HAS_CONTACTS {
            // Looking just past the surface finds a primitive that touches this one, with no air between.
            let past = medium_beside(at.point, -at.normal, at.epsilon);
            next_medium = higher_priority(past, select(NONE, hit.primitive, is_opaque(hit.primitive)));
            at.epsilon = select(at.epsilon, max(at.epsilon, epsilon_at(next_medium, at.point)), is_opaque(next_medium));
        }
    }
    let primitive = select(higher_priority(next_medium, path.medium), NONE, next_medium == path.medium || hit.primitive == NONE);
    let t = select(hit.crossing.t, UNBOUNDED, hit.primitive == NONE);
    if HAS_THIN_LENSES {
        let t_max = select(dot(at.point - path.ray.origin, path.ray.direction), UNBOUNDED, hit.primitive == NONE);
        let lens = closest_thin_lens(path.ray, vec2f(t_min, t_max));
        if lens.t < t_max {
            let on_lens = SurfacePoint(lens.point, -path.ray.direction, 0.0, false);
            return SurfaceInteraction(lens.t, on_lens, path.medium, NONE, Hit(hit.crossing, NONE, hit.t_touch, hit.touched), true);
        }
    }
    return SurfaceInteraction(t, at, next_medium, primitive, hit, false);
}

// Where an unbounded medium is cut off, light goes on as if it were not.
fn is_at_horizon(surface: SurfaceInteraction) -> bool {
    return is_unbounded(surface.primitive) && length(surface.at.point) > 0.99 * scene_size().horizon;
}

fn absorption_in(medium: u32) -> vec3f {
    return select(vec3f(0.0), at_wavelength(material_of(medium).absorption), HAS_ABSORPTION && medium != NONE);
}

// The Beer–Lambert law.
fn transmittance(medium: u32, distance: f32) -> vec3f {
    if !HAS_ABSORPTION {
        return vec3f(1.0);
    }
    return exp(-absorption_in(medium) * clamp(distance, 0.0, scene_size().far));
}

// Cauchy's equation, n = A + B / λ², from the index at 587.6 nm. There 1 / λ² is 2.89625 per µm².
fn ior_of(medium: u32) -> f32 {
    let material = material_of(medium);
    let dispersion = select(0.0, material.cauchy_b * (1e6 / max(wavelength * wavelength, 1.0) - 2.89625), IS_SPECTRAL);
    return select(max(material.ior + dispersion, 1e-3), 1.0, is_opaque(medium) || medium == NONE);
}
