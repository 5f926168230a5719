// One pixel of a scene of spheres, in the C that CUDA, OpenCL and the host all accept.
// The includer defines RAY_FUNCTION and RAY_SCENE, the qualifiers of functions and of the spheres.
#pragma once

static RAY_FUNCTION Vec vec(float x, float y, float z) {
  Vec v = {x, y, z};
  return v;
}

static RAY_FUNCTION Vec along(Vec from, Vec way, float length) {
  return vec(from.x + way.x * length, from.y + way.y * length, from.z + way.z * length);
}

static RAY_FUNCTION float inner(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static RAY_FUNCTION Vec unit(Vec v) { return along(vec(0, 0, 0), v, 1.0f / sqrtf(inner(v, v))); }

static RAY_FUNCTION Vec trace(RAY_SCENE const Sphere* spheres, int x, int y, int n) {
  Vec origin = vec(0, 0, 0), colour = origin;
  Vec way = unit(vec((x + 0.5f) / n - 0.5f, (y + 0.5f) / n - 0.5f, 1.0f));
  float strength = 1.0f;
  for (int bounce = 0; bounce < BOUNCES; bounce++) {
    int hit = -1;
    float nearest = 1e30f;
    for (int s = 0; s < SPHERES; s++) {
      Vec offset = along(spheres[s].centre, origin, -1.0f);
      float ahead = inner(offset, way);
      float inside = ahead * ahead - inner(offset, offset) + spheres[s].radius * spheres[s].radius;
      if (inside > 0.0f) {
        float distance = ahead - sqrtf(inside);
        if (distance > 1e-2f && distance < nearest) {
          nearest = distance;
          hit = s;
        }
      }
    }
    if (hit < 0) return along(colour, vec(0.5f, 0.7f, 1.0f), strength);
    Sphere sphere = spheres[hit];
    origin = along(origin, way, nearest);
    Vec normal = unit(along(origin, sphere.centre, -1.0f));
    float light = fmaxf(0.1f, inner(normal, vec(0.6f, 0.0f, -0.8f)));
    colour = along(colour, sphere.colour, strength * light * (1.0f - sphere.mirror));
    strength *= sphere.mirror;
    way = along(way, normal, -2.0f * inner(way, normal));
  }
  return colour;
}
