// What is drawn over the light and takes no part in it: outlines, the strokes of symbols, and labels.
// Colours are premultiplied by their opacity, which is in `a`. overlay.py packs the rows.
// #import flat/labels

// Porter and Duff's operator, 1984.
fn over(front: vec4f, back: vec4f) -> vec4f {
    return front + (1.0 - front.a) * back;
}

fn distance_to_segment(point: vec2f, ends: vec4f) -> f32 {
    let along = ends.zw - ends.xy;
    return distance(point, ends.xy + saturate(dot(point - ends.xy, along) / max(dot(along, along), 1e-30)) * along);
}

// The lines that show where glass, mirrors and detectors are.
fn outline_at(point: vec2f, nearest: Nearest) -> vec4f {
    let is_mirror = HAS_DEFAULT_OUTLINES && material_of(nearest.primitive).reflectivity > 0.0;
    var gap = select(abs(nearest.distance), NOWHERE, is_opaque(nearest.primitive) && !is_mirror);
    for (var n = 0u; n < DETECTOR_COUNT; n++) {
        gap = min(gap, distance_to_segment(point, fetch(table, FIRST_DETECTOR + n)));
    }
    let width = max(1.2 * job.pixel_size, job.half_size.y / 250.0);
    // A line is never thinner than a pixel, and would smother a tiny picture. So one that nobody asked
    // for fades out between 128 rows and 32.
    let rows = round(2.0 * job.half_size.y / job.pixel_size);
    let strength = select(1.0, saturate((rows - 32.0) / 96.0), HAS_DEFAULT_OUTLINES);
    return fetch(table, OUTLINE_ROW) * strength * saturate(1.0 - gap / width);
}

fn stroke_at(stroke: u32, point: vec2f) -> vec4f {
    let gap = distance_to_segment(point, fetch(table, FIRST_STROKE + 2u * stroke)) / job.pixel_size;
    let pen = fetch(table, FIRST_STROKE + 2u * stroke + 1u);  // colour (3), radius
    let radius = pen.w / job.pixel_size;
    // How much of a pixel's width the stroke's width covers.
    return inked(pen.rgb, saturate(min(gap + radius, 0.5) - max(gap - radius, -0.5)));
}

fn overlay_at(point: vec2f, nearest: Nearest) -> vec4f {
    var color = vec4f(0.0);
    if HAS_OUTLINES {
        color = outline_at(point, nearest);
    }
    if HAS_STROKES {
        for (var n = 0u; n < STROKE_COUNT; n++) {
            color = over(stroke_at(n, point), color);
        }
    }
    if HAS_LABELS {
        for (var n = 0u; n < LABEL_COUNT; n++) {
            color = over(label_at(n, point), color);
        }
    }
    return color;
}
