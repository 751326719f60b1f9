"""Files: model readers, and writers of pictures, videos and meshes.

`models` picks a reader by the file's suffix. Every writer goes through `enfilade.files`, which
makes the write atomic.
"""
