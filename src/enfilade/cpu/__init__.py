"""Compute shaders as machine code, for the ray tracers on a machine with no GPU.

A software adapter imitates a GPU: it takes both sides of every branch, and moves memory a word at a
time. Rays branch and chase pointers, so they run several times faster as ordinary programs. The
WGSL is the same. It is parsed (`wgsl.lark`), written as LLVM's IR (`translator`), compiled
(`jit`), and run on NumPy arrays (`runner`).

A shader's threads run one after another. If it is *vectorised* they run four at a time, a thread to
each lane of the vector registers (`spmd_values`, `spmd_masks` and `spmd_memory`). That suits long
arithmetic, such as shading, and takes three times as long to compile.

It compiles this subset of WGSL, and refuses the rest with a `DeviceError` that names the line:

- Types: bool, i32, u32 and f32; their vectors, such as `vec3f` and `vec3<bool>`; matrices, such as
  `mat3x3f`; arrays, structs, atomics and pointers. A constructor names its type in full. An array
  of no fixed length is a whole binding.
- Declarations: `const`, `struct`, `fn`, private variables, and the buffers and textures of group 0.
- Statements: `let`, `var`, assignments, calls, `if`, `for`, `while`, `loop`, `break`, `continue`
  and `return`; but no `switch` or `continuing`.
- Every operator, and the functions in `library.py` and `wgsl/standard.wgsl`.
- One entry point, `main`, which has workgroups of 64 and takes the global invocation's id. Threads
  share no workgroup memory, and have no barriers.
"""
