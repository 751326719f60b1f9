// What every 2D kernel may call, from the lowest layer up.
// #import shading/random
// #import flat/job
// #import flat/sampling
// #import flat/spectrum
// #import flat/primitives
// #import flat/sphere_tracing
// #import flat/normals
// #import flat/queries
// #import flat/distance_buffer
// #import flat/thin_lenses
// #import flat/interaction
// #import flat/bsdf
// #import flat/termination
// #import flat/targets
// #import flat/ambient
