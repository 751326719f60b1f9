"""Post-processing: the chain of image passes that follows every renderer.

An image pass (`passes`) makes one image from others, a pixel at a time. `chain` lists the passes in
their order. Each is written once, and has two schedules. Where the picture is a texture, as in the
window and the page, `draws` makes it a fragment shader. Where the picture is an array, as in a
still, `dispatches` makes it a compute shader, which runs on the GPU or as machine code.

To add a pass, write a module like `effect`, and put its function in `chain.CHAIN`.
"""
