"""Compute shaders as machine code, for the ray tracers on a machine with no GPU.

A software adapter imitates a GPU: it takes both sides of every branch, and moves memory a word at a
time. Rays branch and chase pointers, so they run several times faster as ordinary programs. The
WGSL is the same. It is parsed (`wgsl.lark`), written as LLVM's assembly (`translator`), compiled
(`machine`), and run on NumPy arrays (`runner`).
"""
