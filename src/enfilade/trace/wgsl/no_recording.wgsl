// In place of recording.wgsl, unless a pixel is being explained. The compiler removes these calls.

fn record_ray(path: Path) {}

fn record_portal_shadow_ray(shadow: Path) {}

fn record_portal(path: Path, crossing: Crossing) {}

fn record_surface(path: Path, hit: Hit, interaction: SurfaceInteraction) {}

fn record_term(slot: u32, term: u32, light: vec3f) {}

fn record_source(term: u32, lamp: u32) {}

fn record_unshadowed(slot: u32, light: vec3f) {}

fn record_shadow_ray(slot: u32, entry: u32, ray: Ray, light: vec3f) {}
