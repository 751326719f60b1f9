// One step of depth peeling. It discards the layers that have been found, and the depth test keeps the
// nearest of the rest.

// #import live/back_face_texel
// #import live/layer_found

@group(1) @binding(3) var nearer_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(9) var<storage, read_write> is_found: atomic<u32>;

struct Peeled {
    @location(0) item: vec4f,  // for back_faces.wgsl; without that, it has no target
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> Peeled {
    let seen = surface_of(f, anticlockwise);
    let m = first_material(0u, f.record.x, seen.surface);
    let depth = fragment_depth(f, seen.surface);
    let is_blended = m.opacity > 0.0 && !(HAS_SOLID_PARTS && is_opaque(m, seen.surface));
    let is_drawn = seen.is_there && is_drawn_side(m, seen.surface, f.record.y) && is_blended;
    let is_peeled = was_found != FIRST_LAYER && depth <= textureLoad(nearer_layer, vec2u(f.pixel.xy), 0).x;
    if !is_drawn || is_peeled {
        discard;
    }
    if atomicLoad(&is_found) == 0u {  // or every fragment would queue to write it
        atomicStore(&is_found, 1u);
    }
    return Peeled(vec4f(item_tag()), depth);
}
