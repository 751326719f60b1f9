// A ray, and what it hits.
//
// Each ray stands for a thin *ray cone* (Amanatides, 1984), about as wide as its part of a pixel.
// The cone's width where it lands chooses a texture's mipmap, and how finely a field is marched.

const ENDLESS = 1e30;
const NOTHING = 0xffffffffu;
const MAX_LAYERS = 64u;  // see-through surfaces that a ray may cross

// An instance's flags, by which a ray chooses what it can hit.
const VISIBLE = 1u;
const CASTS_SHADOWS = 2u;
const SEE_THROUGH = 4u;
const OUTLINED = 8u;

struct Ray {
    origin: vec3f,
    t_max: f32,  // how far it goes; zero for a ray that is not to be traced
    direction: vec3f,
    width: f32,  // of its cone, at the origin; its sign is `is_stopped_by_all`
}

// Whether it is a shadow ray that all visible things stop, and not only those that cast lamps' shadows.
fn is_stopped_by_all(ray: Ray) -> bool {
    return ray.width < 0.0;
}

struct Hit {
    distance: f32,
    instance: u32,  // NOTHING for a miss
    face: u32,
    cost: u32,      // boxes and shapes tested
}

// The spread of this queue's cones. A shadow ray keeps the width of the ray that it came from.
fn widening() -> f32 {
    return select(0.0, job.spread, job.orthographic == 0u && queue.wanted == VISIBLE);
}

fn width_at(ray: Ray, distance: f32) -> f32 {
    return abs(ray.width) + widening() * distance;
}
