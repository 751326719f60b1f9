// In place of bvh_view.wgsl, for the other debug views, which need not read the trees.

fn boxes_over(background: vec3f, camera_ray: Ray, distance: f32) -> vec3f {
    return background;
}
