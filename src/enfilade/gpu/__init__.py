"""The only code that talks to wgpu. The renderers describe their work as plain data."""
