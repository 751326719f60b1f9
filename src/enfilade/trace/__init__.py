"""The ray tracers: Whitted's, and a path tracer. A scene's spaces go in, and a picture comes out.

They share one wavefront, and differ only in its shade pass. Read them in this order:

1. `wgsl/whitted.wgsl` and `wgsl/path.wgsl`: what becomes of a ray that has hit something.
2. `wgsl/bsdf.wgsl`, `wgsl/next_event.wgsl` and `wgsl/light_connection.wgsl`: sampling.
3. `wgsl/traverse.wgsl` and `bvh`: finding what a ray hits.
4. `wavefront` and `ray_scheduler`: how the passes are run, and how rays get from space to space.

Calls of `record_…` in the kernels do nothing, except for the pixel inspector; see `recorder`.
"""
