// The shadow queue's rays and their payloads, for a pass that fills it while it works on the path queue.

// #import trace/queues
// #import trace/shadow_payloads

@group(0) @binding(22) var<storage, read_write> shadow_rays: array<RayAndHit>;
