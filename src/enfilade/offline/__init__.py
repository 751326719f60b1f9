"""Pictures and films that are rendered to files, on this machine or on a cluster."""
