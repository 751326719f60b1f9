// Marks the pixels that are enclosed from the ambient light; see ambient.wgsl. Each thread takes a block
// of pixels. Points with no surface between them are shut in alike, so one test serves most of a block.

// For each pixel, a point of it that is in nothing opaque, and how far that is from any surface.
@group(0) @binding(6) var<storage> open_discs: array<vec3f>;

const BLOCK = 4u;  // pixels a side

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let across = (job.size.x + BLOCK - 1u) / BLOCK;
    let corner = BLOCK * vec2u(id.x % across, id.x / across);
    var probed = vec3f(0.0);
    var enclosed = false;
    for (var n = 0u; n < BLOCK * BLOCK && corner.y < job.size.y; n++) {
        let raster = corner + vec2u(n % BLOCK, n / BLOCK);
        let pixel = raster.y * job.size.x + raster.x;
        if any(raster >= job.size) || pixels[pixel].kind == BURIED {
            continue;
        }
        let disc = open_discs[pixel];
        if distance(disc.xy, probed.xy) >= disc.z + probed.z || probed.z == 0.0 {
            probed = disc;
            enclosed = is_enclosed(disc.xy);
        }
        if enclosed {
            pixels[pixel].kind = ENCLOSED;
            status.has_enclosed = 1u;
        }
    }
}
