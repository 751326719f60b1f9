"""The ray tracer: a wavefront of short passes over queues of rays."""
