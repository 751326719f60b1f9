"""Pictures and films that are rendered to files, on this machine or on a cluster.

`stills` has `render` and `frames`, and `film` has `film`. Each makes a `job`, which chooses a
renderer and gives a picture for any time; `cluster` shares that work among Dask's workers.
"""
