// Gouraud shading (Henri Gouraud, 1971): work out a lamp's light at a triangle's corners, and interpolate
// that. It loses any highlight or spot of light that falls between the corners, which is why Phong
// interpolated the normals instead, and worked out the light at every point.

// #import shading/lights

fn is_gouraud(m: Material, s: Surface) -> bool {
    return HAS_SHADING && m.shading == GOURAUD_SHADING && any(s.triangle.weights != vec3f(0.0));
}

fn gouraud_light(lamp: Lamp, m: Material, s: Surface) -> vec3f {
    let triangle = s.triangle;
    let at_corners = mat3x3f(
        light_at_corner(lamp, m, s, triangle.corners[0], triangle.normals[0]),
        light_at_corner(lamp, m, s, triangle.corners[1], triangle.normals[1]),
        light_at_corner(lamp, m, s, triangle.corners[2], triangle.normals[2]),
    );
    return at_corners * triangle.weights;
}

fn light_at_corner(lamp: Lamp, m: Material, s: Surface, position: vec3f, normal: vec3f) -> vec3f {
    var corner = s;
    corner.position = position;
    corner.normal = select(s.geometric, unit(select(-normal, normal, s.front)), any(normal != vec3f(0.0)));
    corner.view = unit(s.view + (s.position - position) * s.triangle.nearness);
    return reflected_light(m, corner, punctual_light(lamp, is_sun(lamp), position));
}
