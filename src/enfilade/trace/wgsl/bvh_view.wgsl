// The view of the bounding volume hierarchies. A camera ray goes down through all the boxes that it
// enters, and is inked where it passes an edge of one. The hue tells the depth in the tree, from red at
// the root. Boxes that look small are left out, or nothing would show but lines.

// #import geometry/blas

const SMALLEST_BOX = 0.11;  // of the picture's height
const MAX_BOXES = 400u;     // that one ray visits in one tree

struct Inking {
    ray: Ray,       // which ends at its hit
    color: vec4f,   // the strongest ink so far, and its strength
}

fn boxes_over(background: vec3f, camera_ray: Ray, distance: f32) -> vec3f {
    var inking = Inking(camera_ray, vec4f(0.0));
    inking.ray.t_max = distance;
    var pending: array<vec2u, STACK_SIZE>;  // links, and their depths
    var count = select(LISTED_NODES, 1u, HAS_TLAS);
    for (var node = 0u; node < count; node++) {
        pending[node] = vec2u(select(node, job.top_root, HAS_TLAS), 0u);
    }
    let identity = mat4x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), vec3f(0.0));
    for (var step = 0u; step < MAX_BOXES && count > 0u; step++) {
        count--;
        let entry = pending[count];
        if entry.x >= LEAF {
            ink_instance(entry.x - LEAF, entry.y, &inking);
            continue;
        }
        var links = fetch_bits(tlas_nodes, ROWS_PER_NODE * entry.x + LINK_ROW);
        if !HAS_TLAS {
            links = LEAF + FIRST_BOUNDED + 4u * entry.x + vec4u(0u, 1u, 2u, 3u);
        }
        for (var child = 0u; child < 4u; child++) {
            if ink_box(box_of(tlas_nodes, entry.x, child), identity, inking.ray, entry.y, &inking) {
                pending[count] = vec2u(links[child], entry.y + 1u);
                count++;
            }
        }
    }
    return mix(background, inking.color.rgb, inking.color.a);
}

// The same for an instance's BLAS, if it has one.
fn ink_instance(instance: u32, depth: u32, inking: ptr<function, Inking>) {
    let inward = mesh_from_render(instance);
    var ray = (*inking).ray;
    ray.origin = inward * vec4f(ray.origin, 1.0);
    ray.direction = inward * vec4f(ray.direction, 0.0);
    var pending: array<vec2u, STACK_SIZE>;
    pending[0] = vec2u(load_instance(instance).root, depth);
    var count = (KINDS_WITH_BLAS >> kind_of(instance)) & 1u;
    for (var step = 0u; step < MAX_BOXES && count > 0u; step++) {
        count--;
        let entry = pending[count];
        for (var child = 0u; child < 4u && entry.x < LEAF; child++) {
            if ink_box(box_of(blas_nodes, entry.x, child), render_from_mesh(instance), ray, entry.y, inking) {
                pending[count] = vec2u(fetch_bits(blas_nodes, ROWS_PER_NODE * entry.x + LINK_ROW)[child], entry.y + 1u);
                count++;
            }
        }
    }
}

// Its low and its high corner.
fn box_of(nodes: texture_2d<u32>, node: u32, child: u32) -> mat2x3f {
    let row = ROWS_PER_NODE * node;
    return mat2x3f(
        vec3f(fetch(nodes, row)[child], fetch(nodes, row + 2u)[child], fetch(nodes, row + 4u)[child]),
        vec3f(fetch(nodes, row + 1u)[child], fetch(nodes, row + 3u)[child], fetch(nodes, row + 5u)[child]),
    );
}

// `ray` is in the box's space. Returns whether the boxes inside are worth a look.
fn ink_box(box: mat2x3f, outward: mat4x3f, ray: Ray, depth: u32, inking: ptr<function, Inking>) -> bool {
    if box[0].x > box[1].x {
        return false;
    }
    // Carry it into render space, as a corner and three edges.
    let eye = (*inking).ray;
    let size = box[1] - box[0];
    let corner = outward * vec4f(box[0], 1.0) - eye.origin;
    let edges = mat3x3f(outward[0] * size.x, outward[1] * size.y, outward[2] * size.z);
    let diagonal = edges * vec3f(1.0);
    let pixel = width_at(eye, length(corner + 0.5 * diagonal)) * job.widths_per_pixel;
    let prominence = length(diagonal) / (SMALLEST_BOX * f32(job.size.y) * pixel);

    // Does the ray pass through it, or so near that it may touch a line?
    let margin = 2.0 * LINE_WIDTH * pixel * length(ray.direction);
    let halves = 0.5 * size + margin;
    let span = span_in_cube((ray.origin - 0.5 * (box[0] + box[1])) / halves, ray.direction / halves);
    if max(span.x, 0.0) > min(span.y, ray.t_max) || (prominence < 1.0 && depth > 0u) {
        return false;
    }

    var coverage = 0.0;
    for (var edge = 0u; edge < 12u; edge++) {
        let axis = edge / 4u;
        let start = corner + f32(edge & 1u) * edges[(axis + 1u) % 3u] + f32((edge >> 1u) & 1u) * edges[(axis + 2u) % 3u];
        coverage = max(coverage, edge_coverage(eye, start, edges[axis]));
    }
    let strength = coverage * select(clamp(0.45 * prominence, 0.45, 1.0), 1.0, depth == 0u);
    if strength > (*inking).color.a {
        let hue = 0.5 + 0.5 * cos(TAU * (fract(f32(depth) / 7.0) - vec3f(0.0, 0.3333, 0.6667)));
        (*inking).color = vec4f(0.6 * hue * hue, strength);
    }
    return true;
}

// By how near a ray comes to a line, which starts at an offset from the ray's origin.
fn edge_coverage(ray: Ray, start: vec3f, along: vec3f) -> f32 {
    let start_aside = start - dot(start, ray.direction) * ray.direction;
    let along_aside = along - dot(along, ray.direction) * ray.direction;
    let fraction = saturate(-dot(start_aside, along_aside) / max(dot(along_aside, along_aside), 1e-37));
    let t = dot(start + fraction * along, ray.direction);
    let pixel = width_at(ray, max(t, 0.0)) * job.widths_per_pixel + 1e-20;
    let is_in_front = t > 0.0 && t < ray.t_max + 3.0 * pixel;
    return select(0.0, line_coverage(length(start_aside + fraction * along_aside) / pixel), is_in_front);
}
