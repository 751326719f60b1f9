// Rounding leaves a hit slightly off its surface, so a ray that started right there could hit the
// same surface again. Each new ray starts just clear of it, on the side that it is to go.

fn spawn_ray(interaction: SurfaceInteraction, direction: vec3f, is_transmitted: bool) -> Ray {
    let offset = select(interaction.error_offset, -interaction.error_offset, is_transmitted);
    return Ray(interaction.surface.position + offset, ENDLESS, direction, interaction.width);
}
