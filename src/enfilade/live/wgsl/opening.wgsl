// A portal's outline, which the player has already put on the screen; see stencils.py.

struct Corner {
    @builtin(position) @invariant place: vec4f,
    @location(0) @interpolate(flat) paint: vec4f,
}

@vertex
fn vertex(@location(0) place: vec3f, @location(1) paint: vec4f) -> Corner {
    return Corner(vec4f(place.xy, select(place.z, 1.0, IS_FAR), 1.0), paint);
}

@fragment
fn fragment(@location(0) @interpolate(flat) paint: vec4f) -> @location(0) vec4f {
    return paint;
}
