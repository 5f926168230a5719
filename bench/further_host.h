// Data, launches and checks for further.cu and further.cl.
#include "further_types.h"
#include "gemm_check.h"

#ifndef __CUDACC__
#define RAY_FUNCTION
#define RAY_SCENE
#include "ray.h"
#endif

static int blocks(int n, int size) { return (n + size - 1) / size; }

static bool run_stencil3d(double& ms) {
  const int n = scaled(224, 3, 8);
  const auto floats = randoms(n * n * n, -1, 1);
  const std::vector<double> in(floats.begin(), floats.end());
  Dev<double> din(in), dout(in.size());
  ms = timed([&] { dout.fill(0); },
             [&] { LAUNCH(stencil3d, dim3(blocks(n, 32), n / 8), dim3(32, 8), din.p, dout.p, n); });
  const auto out = dout.get();
  const auto inside = [&](int v) { return v % n > 0 && v % n < n - 1; };
  for (int i = 0; i < n * n * n; i += 7) {
    double want = 0;
    if (inside(i) && inside(i / n) && inside(i / n / n)) {
      want = 0.4 * in[i];
      for (int step : {1, n, n * n}) want += 0.1 * (in[i - step] + in[i + step]);
    }
    if (!within(out[i], want, 1e-12)) return false;
  }
  return true;
}

static bool run_wavefront(double& ms) {
  const int n = scaled(2048, 2, ALIGN_TILE), tiles = n / ALIGN_TILE, pitch = n + 1;
  std::vector<char> a(n), b(n);
  for (int i = 0; i < n; i++) a[i] = rnd() >> 22, b[i] = rnd() >> 22;
  std::vector<int> want(pitch * pitch);
  for (int i = 0; i <= n; i++) want[i] = want[i * pitch] = -i * GAP_PENALTY;
  Dev<char> da(a), db(b);
  Dev<int> dscore(want);
  ms = timed([&] { dscore.set(want); },
             [&] {
               for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
                 const int first = std::max(0, diagonal - tiles + 1);
                 LAUNCH(wavefront, diagonal + 1 - 2 * first, ALIGN_TILE, da.p, db.p, dscore.p,
                        pitch, diagonal, first);
               }
             });
  for (int y = 1; y <= n; y++) {
    for (int x = 1; x <= n; x++) {
      int* cell = &want[y * pitch + x];
      *cell = std::max(cell[-pitch - 1] + (a[y - 1] == b[x - 1] ? 3 : -1),
                       std::max(cell[-1], cell[-pitch]) - GAP_PENALTY);
    }
  }
  return dscore.get() == want;
}

static bool run_bfs(double& ms) {
  const int n = scaled(1 << 20, 1, 512);
  std::vector<int> first(n + 1), start(n, -1);
  for (int i = 0; i < n; i++) first[i + 1] = first[i] + 2 + rnd() % 9;
  std::vector<int> edges(first[n]);
  for (int& edge : edges) edge = (rnd() * 256ull + (rnd() >> 16)) % n;
  start[0] = 0;
  Dev<int> dfirst(first), dedges(edges), dlevel(n), dchanged(1);
  ms = timed([&] { dlevel.set(start); },
             [&] {
               int current = 0;
               do {
                 dchanged.fill(0);
                 LAUNCH(bfs, n / 512, 512, dfirst.p, dedges.p, dlevel.p, dchanged.p, current++, n);
               } while (dchanged.get()[0]);
             },
             true);
  std::vector<int> want = start, queue = {0};
  for (size_t next = 0; next < queue.size(); next++) {
    const int node = queue[next];
    for (int e = first[node]; e < first[node + 1]; e++) {
      if (want[edges[e]] < 0) want[edges[e]] = want[node] + 1, queue.push_back(edges[e]);
    }
  }
  return dlevel.get() == want;
}

static bool run_kmeans(double& ms) {
  const int n = scaled(500000, 1, 1);
  const auto points = randoms(size_t(n) * FEATURES, 0, 1),
             centres = randoms(CLUSTERS * FEATURES, 0, 1);
  Dev<float> dpoints(points), dcentres(centres);
  Dev<int> dnearest(n), dsizes(CLUSTERS);
  ms = timed(
      [&] { dsizes.fill(0); },
      [&] { LAUNCH(kmeans, blocks(n, 100), 100, dpoints.p, dcentres.p, dnearest.p, dsizes.p, n); },
      true);
  const auto nearest = dnearest.get();
  const auto distance = [&](int i, int c) {
    double sum = 0;
    for (int f = 0; f < FEATURES; f++)
      sum += std::pow(points[i * FEATURES + f] - centres[c * FEATURES + f], 2);
    return sum;
  };
  std::vector<int> sizes(CLUSTERS);
  for (int i = 0; i < n; i++) {
    if (nearest[i] < 0 || nearest[i] >= CLUSTERS) return false;
    sizes[nearest[i]]++;
    for (int c = 0; c < CLUSTERS && i % 37 == 0; c++) {
      if (distance(i, c) < distance(i, nearest[i]) - 1e-5) return false;
    }
  }
  return dsizes.get() == sizes;
}

static bool run_lu(double& ms) {
  const int n = scaled(1024, 3, 1);
  auto a = randoms(n * n, -1, 1);
  for (int i = 0; i < n; i++) a[i * n + i] += n;
  Dev<float> da(a);
  ms =
      timed([&] { da.set(a); },
            [&] {
              for (int k = 0; k < n - 1; k++) {
                const int rest = n - 1 - k;
                LAUNCH(lu_scale, blocks(rest, 128), 128, da.p, n, k);
                LAUNCH(lu_update, dim3(blocks(rest, 32), blocks(rest, 8)), dim3(32, 8), da.p, n, k);
              }
            },
            true);
  const auto lu = da.get();
  for (int sample = 0; sample < 4096; sample++) {
    const int i = rnd() % n, j = rnd() % n;
    double product = i <= j ? lu[i * n + j] : 0;
    for (int k = 0; k < std::min(i, j + 1); k++) product += double(lu[i * n + k]) * lu[k * n + j];
    if (!within(product, a[i * n + j], i == j ? 1e-5 * n : 1e-4)) return false;
  }
  return true;
}

static bool run_bitonic(double& ms) {
  const unsigned n = 1u << std::max(8, 19 + int(std::lround(std::log2(mult))));
  auto values = randoms(n, -1, 1);
  Dev<float> dvalues(n);
  ms = timed([&] { dvalues.set(values); },
             [&] {
               for (unsigned run = 2; run <= n; run *= 2) {
                 for (unsigned distance = run / 2; distance > 0; distance /= 2)
                   LAUNCH(bitonic, n / 256, 256, dvalues.p, distance, run);
               }
             },
             true);
  std::sort(values.begin(), values.end());
  return dvalues.get() == values;
}

static const int kRowWidth = 1024;

static bool run_softmax(double& ms) {
  const int rows = scaled(8192, 1, 1);
  const auto in = randoms(size_t(rows) * kRowWidth, -8, 8);
  Dev<float> din(in), dout(in.size());
  ms = timed([&] { dout.fill(0xff); },
             [&] { LAUNCH(softmax, rows, ROW_THREADS, din.p, dout.p, kRowWidth); });
  const auto out = dout.get();
  for (size_t row = 0; row < in.size(); row += 13 * kRowWidth) {
    double sum = 0;
    for (int i = 0; i < kRowWidth; i++) sum += std::exp(double(in[row + i]));
    for (int i = 0; i < kRowWidth; i++) {
      if (!within(out[row + i] * sum / std::exp(double(in[row + i])), 1, 1e-5)) return false;
    }
  }
  return true;
}

static bool run_layernorm(double& ms) {
  const int rows = scaled(8192, 1, 1);
  const auto in = randoms(size_t(rows) * kRowWidth, -2, 4);
  const auto gain = randoms(kRowWidth, 0.5f, 2), bias = randoms(kRowWidth, -1, 1);
  Dev<float> din(in), dgain(gain), dbias(bias), dout(in.size());
  ms = timed(
      [&] { dout.fill(0xff); },
      [&] { LAUNCH(layernorm, rows, ROW_THREADS, din.p, dgain.p, dbias.p, dout.p, kRowWidth); });
  const auto out = dout.get();
  for (size_t row = 0; row < in.size(); row += 13 * kRowWidth) {
    double mean = 0, variance = 1e-5;
    for (int i = 0; i < kRowWidth; i++) mean += double(in[row + i]) / kRowWidth;
    for (int i = 0; i < kRowWidth; i++) variance += std::pow(in[row + i] - mean, 2) / kRowWidth;
    for (int i = 0; i < kRowWidth; i++) {
      if (!within(out[row + i], (in[row + i] - mean) / std::sqrt(variance) * gain[i] + bias[i],
                  1e-4))
        return false;
    }
  }
  return true;
}

static bool run_sgemm_register(double& ms) {
  const int n = scaled(1024, 3, GEMM_TILE);
  const auto a = randoms(n * n, -1, 1), b = randoms(n * n, -1, 1);
  Dev<float> da(a), db(b), dc(n * n);
  ms = timed([&] { dc.fill(0xff); },
             [&] {
               LAUNCH(sgemm_register, dim3(n / GEMM_TILE, n / GEMM_TILE), 256, da.p, db.p, dc.p, n);
             });
  return check_gemm(a, b, dc.get(), n);
}

static bool run_raytrace(double& ms) {
  const int n = scaled(1024, 2, 8);
  std::vector<Sphere> spheres(SPHERES);
  for (Sphere& sphere : spheres) {
    const auto r = randoms(8, 0, 1);
    sphere = {{8 * r[0] - 4, 8 * r[1] - 4, 8 + 4 * r[2]},
              0.4f + 0.6f * r[3],
              {r[4], r[5], r[6]},
              0.6f * r[7]};
  }
  Dev<Sphere> dspheres(spheres);
  Dev<float> dimage(3 * n * n);
  ms = timed(
      [&] { dimage.fill(0xff); },
      [&] { LAUNCH(raytrace, dim3(n / 8, n / 8), dim3(8, 8), dspheres.p, dimage.as<Vec>(), n); });
  const auto image = dimage.get();
  int samples = 0, differ = 0;  // Rounding decides a few rays that graze a sphere.
  for (int i = 0; i < n * n; i += 13, samples++) {
    const Vec want = trace(spheres.data(), i % n, i / n, n);
    differ += !within(image[3 * i], want.x, 1e-2) || !within(image[3 * i + 2], want.z, 1e-2);
  }
  return differ <= 2 + samples / 200;
}

static bool run_grey(double& ms) {
  const int width = scaled(6000, 2, 1), height = scaled(4000, 2, 1);
  std::vector<unsigned char> rgb(size_t(3) * width * height);
  for (auto& byte : rgb) byte = rnd() >> 16;
  Dev<unsigned char> drgb(rgb), dout(rgb.size() / 3);
  ms = timed([&] { dout.fill(0); },
             [&] {
               LAUNCH(grey, dim3(blocks(width, 32), blocks(height, 8)), dim3(32, 8), drgb.p, dout.p,
                      width, height);
             });
  const auto out = dout.get();
  for (size_t i = 0; i < out.size(); i++) {
    if (!within(out[i] + 0.5, 0.299 * rgb[3 * i] + 0.587 * rgb[3 * i + 1] + 0.114 * rgb[3 * i + 2],
                0.501))
      return false;
  }
  return true;
}

static bool run_montecarlo(double& ms) {
  const int threads = scaled(1 << 15, 1, 128), samples = 1024;
  Dev<unsigned long long> dhits(threads);
  ms = timed([&] { dhits.fill(0xff); },
             [&] { LAUNCH(montecarlo, threads / 128, 128, dhits.p, samples); });
  const auto hits = dhits.get();
  for (int i = 0; i < threads; i += 61) {
    unsigned long long state = (i + 1) * 0x9e3779b97f4a7c15ull, inside = 0;
    for (int s = 0; s < samples; s++) {
      state ^= state >> 12, state ^= state << 25, state ^= state >> 27;
      const unsigned long long bits = state * 0x2545f4914f6cdd1dull, x = bits >> 33,
                               y = bits & 0x7fffffff;
      inside += x * x + y * y < 1ull << 62;
    }
    if (hits[i] != inside) return false;
  }
  return true;
}

// A thousand empty launches, each with its wait: the milliseconds are microseconds for one.
static bool run_empty_launch(double& ms) {
  ms = timed([] {},
             [] {
               for (int i = 0; i < 1000; i++) {
                 LAUNCH(empty, 1, 32, i);
                 finish();
               }
             });
  return true;
}

int main(int argc, char** argv) {
  return run_all({{"stencil3d", run_stencil3d},
                  {"wavefront", run_wavefront},
                  {"bfs", run_bfs},
                  {"kmeans", run_kmeans},
                  {"lu", run_lu},
                  {"bitonic", run_bitonic},
                  {"softmax", run_softmax},
                  {"layernorm", run_layernorm},
                  {"sgemm_register", run_sgemm_register},
                  {"raytrace", run_raytrace},
                  {"grey", run_grey},
                  {"montecarlo", run_montecarlo},
                  {"empty_launch", run_empty_launch}},
                 argc - 1, argv + 1);
}
