// The pixel that an image pass is to compute. The pass defines
//
//     fn apply(pixel: Pixel) -> vec4f
//
// and for each image that it reads, its schedule defines
//
//     fn load_NAME(index: vec2i) -> vec4f
//
// which beyond the picture's edge gives the nearest pixel inside. It also says, by `color_rows()`, where
// the rows that those images hold start and stop, and by `has_alpha()` whether alpha is coverage.

struct Pixel {
    index: vec2i,  // in the images, which may hold only a tile of the picture; y runs downwards
    uv: vec2f,     // in the whole picture, from (0, 0) at the bottom left to (1, 1)
    size: vec2f,   // of the whole picture, in pixels
}
