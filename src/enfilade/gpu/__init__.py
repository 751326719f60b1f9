"""The only code that talks to wgpu, the native library that implements WebGPU.

The renderers describe their work as plain data (`descriptors`), with shaders joined from WGSL files
(`shaders`). A `runner` makes the GPU objects that those stand for, and submits the commands. The
same data can go to `cpu/` instead, or into a web page.
"""
