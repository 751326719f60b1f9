// The mean of each pixel's samples, as the colour image that the chain of image passes starts from.

@group(0) @binding(1) var<uniform> job: array<vec4u, 3>;  // a Job of job.wgsl
@group(0) @binding(2) var<storage> sums: array<vec4f>;

fn color_size() -> vec2i {
    return vec2i(job[1].zw);  // Job.size
}

fn load_color(index: vec2i) -> vec4f {
    let inside = clamp(index, vec2i(0), color_size() - 1);
    let sum = sums[inside.y * color_size().x + inside.x];
    return vec4f(clamp(sum.rgb / max(sum.a, 1.0), vec3f(0.0), vec3f(MAX_HALF_FLOAT)), 1.0);
}
