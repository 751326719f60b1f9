// The wireframe view: a clay model, with the edges of its triangles in ink.

const LINE_WIDTH = 0.6;  // pixels on each side
const INK = vec3f(0.004, 0.005, 0.008);
const BLUE_INK = vec3f(0.02, 0.12, 0.5);
const PAPER = vec3f(0.9, 0.9, 0.88);

// Lit from the eye and from above, so that its form shows wherever one stands.
fn clay(s: Surface) -> f32 {
    return 0.2 + 0.4 * dot(s.normal, s.view) + 0.12 * (1.0 + s.normal.y);
}

// How much of a ray cone is covered by a line, whose middle is so many pixels away.
fn line_coverage(pixels: f32) -> f32 {
    return saturate((LINE_WIDTH - pixels) * job.widths_per_pixel + 0.5);
}

// A shape that has no triangles shows lines of equal u and v instead, in blue: for a plane, each metre.
fn wireframe(hit: Hit, s: Surface) -> vec3f {
    if all(s.triangle.weights == vec3f(0.0)) {
        return mix(vec3f(clay(s)), BLUE_INK, grid_coverage(s, select(16.0, 1.0, hit.instance < FIRST_BOUNDED)));
    }
    // A barycentric coordinate is 0 along an edge. Its change across a pixel gives the scale.
    let corners = triangle_corners(hit.instance, hit.face);
    let edges = mat3x3f(corners[2] - corners[1], corners[0] - corners[2], corners[1] - corners[0]);
    let area = cross(edges[0], edges[1]);
    let gradients = mat3x3f(cross(area, edges[0]), cross(area, edges[1]), cross(area, edges[2]))
        * (1.0 / max(dot(area, area), 1e-37));
    let along_x = s.dx.position * gradients;
    let along_y = s.dy.position * gradients;
    let per_pixel = sqrt(along_x * along_x + along_y * along_y) * job.widths_per_pixel;
    let nearest = -max_component(-s.triangle.weights / max(per_pixel, vec3f(1e-20)));
    // Where triangles are as small as pixels, the lines fade, or all would be ink.
    let fading = mix(0.25, 1.0, saturate(0.2 / max_component(per_pixel)));
    return mix(vec3f(clay(s)), INK, fading * line_coverage(nearest));
}

// Of lines at `count` even steps of u and of v. They fade where they crowd.
fn grid_coverage(s: Surface, count: f32) -> f32 {
    let per_pixel = count * sqrt(s.dx.uv * s.dx.uv + s.dy.uv * s.dy.uv) * job.widths_per_pixel + 1e-20;
    let pixels = abs(fract(count * s.uv + 0.5) - 0.5) / per_pixel;
    let strengths = saturate(1.5 - 5.0 * per_pixel) * vec2f(per_pixel > vec2f(1e-12));
    return max(strengths.x * line_coverage(pixels.x), strengths.y * line_coverage(pixels.y));
}
