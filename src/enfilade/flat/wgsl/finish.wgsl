// The mean of the sums, through the generated `shown`, into a texture.

@group(0) @binding(1) var<uniform> job: array<vec4u, 3>;  // a Job of job.wgsl, whose size is [1].zw
@group(0) @binding(2) var<storage> sums: array<vec4f>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let sum = sums[u32(screen.pixel.y) * job[1].z + u32(screen.pixel.x)];
    let light = clamp(sum.rgb / max(sum.a, 1.0), vec3f(0.0), vec3f(6e4));
    return vec4f(shown(light, 0.5 * screen.place + 0.5, vec2f(job[1].zw), vec3f(0.0, 0.0, -1.0)), 1.0);
}
