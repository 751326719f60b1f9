// For a sheet, behind which the medium goes on for ever.

// #import live/exit

const INTERNAL_REFLECTIONS = 0u;

fn exit_from(origin: vec3f, direction: vec3f, pixel_width: f32) -> Exit {
    return Exit(0.0, vec3f(0.0));
}
