// Fills a portal's triangles with a still. The view tree has already clipped and projected them, so
// a vertex's place in the still is homogeneous, and is divided at each fragment for perspective.

@group(0) @binding(0) var still: texture_2d<f32>;
@group(0) @binding(1) var still_sampler: sampler;

struct DoorwayVertex {
    @builtin(position) @invariant position: vec4f,
    @location(0) place: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) place: vec3f) -> DoorwayVertex {
    return DoorwayVertex(vec4f(position, 1.0), place);
}

@fragment
fn fragment(doorway: DoorwayVertex) -> @location(0) vec4f {
    let levels = textureSample(still, still_sampler, doorway.place.xy / doorway.place.z);
    return vec4f(light_of(levels.r), light_of(levels.g), light_of(levels.b), 1.0);
}

// The light that the display will turn into this level again.
fn light_of(level: f32) -> f32 {
    var table = LIGHT_OF_LEVELS;
    let steps = level * f32(STEPS);
    let below = min(u32(steps), STEPS - 1u);
    return mix(table[below], table[below + 1u], steps - f32(below));
}
