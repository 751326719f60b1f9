// Pbr: the metallic-roughness model of glTF 2.0, appendix B. It is a GGX specular lobe over a
// Lambertian base, which a metal lacks. `live` and Whitted's tracer evaluate it for each lamp, and
// use its directional albedo for the light that comes from all round.

// #import shading/fresnel
// #import shading/ggx

// The least alpha. Without it the highlight of a point light would shrink to nothing.
const MIN_ALPHA = 0.004;

// Below this roughness emitters show as reflections, and above it as highlights.
const MIRROR_LIKE = 0.2;

fn pbr_alpha(m: Material) -> f32 {
    return max(ggx_alpha(m.roughness), MIN_ALPHA);
}

// Seen head on, a metal reflects its own colour.
fn pbr_f0(m: Material) -> vec3f {
    return mix(vec3f(DIELECTRIC_F0), m.color, m.metallic);
}

fn pbr_diffuse_color(m: Material) -> vec3f {
    return m.color * (1.0 - m.metallic);
}

fn pbr_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    let half_vector = unit(to_light + s.view);
    let cos_m = dot(s.normal, half_vector);
    let cos_i = dot(s.normal, to_light);
    let cos_o = max(dot(s.normal, s.view), 1e-4);  // near a silhouette the normal can lean away

    // The specular lobe is F D V, and the base gets the light that the microfacets do not reflect.
    let fresnel = fresnel_schlick(dot(s.view, half_vector), pbr_f0(m));
    let distribution = ggx_distribution(pbr_alpha(m), cos_m, saturate(1.0 - cos_m * cos_m));
    let specular = fresnel * (PI * distribution * smith_visibility(pbr_alpha(m), cos_o, cos_i));
    let transmitted = 1.0 - fresnel_schlick(dot(s.view, half_vector), vec3f(DIELECTRIC_F0));
    return (specular + pbr_diffuse_color(m) * transmitted) * cos_i;
}

// The specular lobe integrated over all directions of light. This is the "environment BRDF" of the
// split-sum approximation, by Brian Karis's analytic fit (2014).
fn pbr_specular_albedo(m: Material, s: Surface) -> vec3f {
    let r = m.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(r.x * r.x, exp2(-9.28 * saturate(dot(s.normal, s.view)))) * r.x + r.y;
    let scale_and_bias = vec2f(-1.04, 1.04) * grazing + r.zw;
    return saturate(pbr_f0(m) * scale_and_bias.x + scale_and_bias.y);
}

// How much of a rough surface's reflection is so blurred that ambient light can stand in for it.
fn blurriness(m: Material) -> f32 {
    return select(0.0, smoothstep(0.35, 0.75, m.roughness), is_pbr(m));
}
