// Render traces a small scene of spheres. With -DLATER, one function gains a
// clamp, which moves the code after it but none of the segments.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#define KEEP __attribute__((noinline))

namespace render {

struct Vec {
  double x, y, z;
  Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec operator*(double k) const { return {x * k, y * k, z * k}; }
  double dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
  Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray { Vec from, along; };

struct Sphere {
  Vec centre;
  double radius;
  double distance(const Ray& ray) const {
    Vec to = centre - ray.from;
    double middle = to.dot(ray.along), inside = middle * middle - to.dot(to) + radius * radius;
    return inside < 0 ? -1 : middle - std::sqrt(inside);
  }
};

using Scene = std::vector<Sphere>;

KEEP const Sphere* nearest(const Scene& scene, const Ray& ray, double& best) {
  const Sphere* found = nullptr;
  best = 1e9;
  for (const Sphere& sphere : scene) {
    double d = sphere.distance(ray);
    if (d > 1e-6 && d < best) best = d, found = &sphere;
  }
  return found;
}

KEEP double light(const Scene& scene, Vec at, Vec normal) {
  Vec sun = Vec{1, 2, -1}.unit();
  double d, facing = normal.dot(sun);
#ifdef LATER
  facing = std::clamp(facing * facing * 1.1, 0.05, 0.95);
#endif
  return nearest(scene, {at, sun}, d) ? 0.1 : 0.1 + std::max(facing, 0.0);
}

KEEP double trace(const Scene& scene, const Ray& ray, int bounces) {
  double d;
  const Sphere* hit = nearest(scene, ray, d);
  if (!hit) return 0.2;
  Vec at = ray.from + ray.along * d, normal = (at - hit->centre).unit();
  double direct = light(scene, at, normal);
  if (bounces == 0) return direct;
  return 0.6 * direct + 0.4 * trace(scene, {at, ray.along - normal * (2 * ray.along.dot(normal))}, bounces - 1);
}

KEEP std::vector<double> draw(const Scene& scene, int size) {
  std::vector<double> pixels;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++)
      pixels.push_back(trace(scene, {{0, 0, -9}, Vec{x - size / 2.0, y - size / 2.0, 1.0 * size}.unit()}, 3));
  return pixels;
}

KEEP double exposure(std::vector<double> pixels) {
  std::sort(pixels.begin(), pixels.end());
  return pixels[pixels.size() * 9 / 10];
}

}  // namespace render

int main() {
  render::Scene scene;
  for (int i = 0; i < 48; i++) scene.push_back({{4 * std::sin(i * 2.4), 4 * std::cos(i * 1.7), i % 5 * 1.0}, 0.9});
  double total = 0;
  for (int frame = 0; frame < 60; frame++) total += render::exposure(render::draw(scene, 500));
  std::printf("%.3f\n", total);
}
