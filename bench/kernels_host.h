// Data, launches and checks for kernels.cu and kernels.cl.
#include "gemm_check.h"
#include "kernels_sizes.h"

static bool run_vecadd(double& ms) {
  int n = scaled(1 << 24, 1, BLOCK);
  auto a = randoms(n, -1, 1), b = randoms(n, -1, 1);
  Dev<float> da(a), db(b), dc(n);
  ms =
      timed([&] { dc.fill(0xff); }, [&] { LAUNCH(vecadd, n / BLOCK, BLOCK, da.p, db.p, dc.p, n); });
  auto c = dc.get();
  for (int i = 0; i < n; i++)
    if (c[i] != a[i] + b[i]) return false;
  return true;
}

static bool run_sgemm_tiled(double& ms) {
  int n = scaled(768, 3, TILE);
  auto a = randoms(n * n, -1, 1), b = randoms(n * n, -1, 1);
  Dev<float> da(a), db(b), dc(n * n);
  ms = timed([&] { dc.fill(0xff); },
             [&] {
               LAUNCH(sgemm_tiled, dim3(n / TILE, n / TILE), dim3(TILE, TILE), da.p, db.p, dc.p, n);
             });
  return check_gemm(a, b, dc.get(), n);
}

static bool run_sgemm_naive(double& ms) {
  int n = scaled(512, 3, TILE);
  auto a = randoms(n * n, -1, 1), b = randoms(n * n, -1, 1);
  Dev<float> da(a), db(b), dc(n * n);
  ms = timed([&] { dc.fill(0xff); },
             [&] {
               LAUNCH(sgemm_naive, dim3(n / TILE, n / TILE), dim3(TILE, TILE), da.p, db.p, dc.p, n);
             });
  return check_gemm(a, b, dc.get(), n);
}

static bool run_reduce(double& ms) {
  int n = scaled(1 << 24, 1, BLOCK);
  auto in = randoms(n, 1, 2);
  Dev<float> din(in), dout(n / BLOCK);
  ms = timed([&] { dout.fill(0xff); }, [&] { LAUNCH(reduce, n / BLOCK, BLOCK, din.p, dout.p, n); });
  auto out = dout.get();
  for (int b = 0; b < n / BLOCK; b++) {
    double want = 0;
    for (int t = 0; t < BLOCK; t++) want += in[b * BLOCK + t];
    if (!within(out[b], want, 1e-3)) return false;
  }
  return true;
}

static bool run_transpose(double& ms) {
  int n = scaled(4096, 2, TDIM);
  auto in = randoms(n * n, -1, 1);
  Dev<float> din(in), dout(n * n);
  ms = timed(
      [&] { dout.fill(0xff); },
      [&] { LAUNCH(transpose, dim3(n / TDIM, n / TDIM), dim3(TDIM, TROWS), din.p, dout.p, n); });
  auto out = dout.get();
  for (int x0 = 0; x0 < n; x0 += 8)
    for (int y = 0; y < n; y++)
      for (int x = x0; x < x0 + 8; x++)
        if (out[x * n + y] != in[y * n + x]) return false;
  return true;
}

static bool run_conv5x5(double& ms) {
  int n = scaled(2048, 2, TILE);
  auto in = randoms(n * n, -1, 1), w = randoms(25, -1, 1);
  Dev<float> din(in), dout(n * n);
  const dim3 grid(n / TILE, n / TILE), block(TILE, TILE);
#ifdef __CUDACC__
  CHECK(cudaMemcpyToSymbol(weights, w.data(), 25 * sizeof(float)));
  const auto launch = [&] { LAUNCH(conv5x5, grid, block, din.p, dout.p, n, n); };
#else
  Dev<float> weights(w);
  const auto launch = [&] { LAUNCH(conv5x5, grid, block, din.p, dout.p, n, n, weights.p); };
#endif
  ms = timed([&] { dout.fill(0xff); }, launch);
  auto out = dout.get();
  for (int i = 0; i < n * n; i++) {
    if (std::isnan(out[i])) return false;
    if (i % 13) continue;
    double want = 0;
    for (int k = 0; k < 25; k++) {
      int x = i % n + k % 5 - 2, y = i / n + k / 5 - 2;
      if (x >= 0 && x < n && y >= 0 && y < n) want += (double)in[y * n + x] * w[k];
    }
    if (!within(out[i], want, 1e-5)) return false;
  }
  return true;
}

static bool run_blackscholes(double& ms) {
  int n = scaled(1 << 22, 1, BLOCK);
  const float r = 0.02f, v = 0.30f;
  auto s = randoms(n, 5, 30), x = randoms(n, 1, 100), t = randoms(n, 0.25f, 10);
  Dev<float> ds(s), dx(x), dt(t), dcall(n), dput(n);
  ms = timed(
      [&] { dcall.fill(0xff), dput.fill(0xff); },
      [&] { LAUNCH(blackscholes, n / BLOCK, BLOCK, ds.p, dx.p, dt.p, dcall.p, dput.p, r, v, n); });
  auto call = dcall.get(), put = dput.get();
  for (int i = 0; i < n; i++) {
    if (std::isnan(call[i] + put[i])) return false;
    if (i % 13) continue;
    double ti = t[i], vt = v * std::sqrt(ti), xd = x[i] * std::exp(-r * ti);
    double d1 = (std::log((double)s[i] / x[i]) + (r + 0.5 * v * v) * ti) / vt;
    double want = 0.5 * (s[i] * std::erfc(-d1 / M_SQRT2) - xd * std::erfc((vt - d1) / M_SQRT2));
    if (!within(call[i], want, 2e-4) || !within(put[i], want - s[i] + xd, 2e-4)) return false;
  }
  return true;
}

static bool run_mandelbrot(double& ms) {
  int n = scaled(1024, 2, TILE);
  const int maxIter = 512;
  Dev<int> dout(n * n);
  ms =
      timed([&] { dout.fill(0xff); },
            [&] {
              LAUNCH(mandelbrot, dim3(n / TILE, n / TILE), dim3(TILE, TILE), dout.p, n, n, maxIter);
            });
  auto out = dout.get();
  int samples = 0, differ = 0;  // Rounding moves a few chaotic pixels at the set's edge.
  for (int i = 0; i < n * n; i++) {
    if (out[i] < 1 || out[i] > maxIter) return false;
    if (i % 13) continue;
    double cx = -2 + 2.5 * (i % n) / n, cy = -1.25 + 2.5 * (i / n) / n, x = 0, y = 0;
    int it = 0;
    for (; it < maxIter && x * x + y * y <= 4; it++) {
      double t = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = t;
    }
    if (it < 16 && std::abs(out[i] - it) > 1) return false;
    samples++;
    differ += out[i] != it;
  }
  return differ <= 2 + samples / 100;
}

static bool run_nbody(double& ms) {
  int n = scaled(8192, 2, BLOCK);
  auto p = randoms(4 * n, 1, 3);
  Dev<float> dpos(p), dacc(4 * n);
  ms = timed([&] { dacc.fill(0xff); },
             [&] { LAUNCH(nbody, n / BLOCK, BLOCK, dpos.as<float4>(), dacc.as<float4>(), n); });
  auto acc = dacc.get();
  for (int i = 0; i < n; i++) {
    if (acc[4 * i + 3] != 0) return false;
    if (i % (n / BLOCK | 1)) continue;
    double want[3] = {0, 0, 0}, size = 0;
    for (int j = 0; j < n; j++) {
      double d[3], r2 = 0.01;
      for (int k = 0; k < 3; k++) d[k] = p[4 * j + k] - p[4 * i + k], r2 += d[k] * d[k];
      double f = p[4 * j + 3] / (r2 * std::sqrt(r2));
      for (int k = 0; k < 3; k++) want[k] += d[k] * f, size += std::fabs(d[k] * f);
    }
    for (int k = 0; k < 3; k++)
      if (!within(acc[4 * i + k], want[k], 2e-7 * std::sqrt(n) * size)) return false;
  }
  return true;
}

static bool run_histogram(double& ms) {
  int n = scaled(1 << 24, 1, 64 * BINS);
  std::vector<unsigned char> in(n);
  std::vector<unsigned> want(BINS);
  for (auto& x : in) want[x = rnd() >> 16]++;
  Dev<unsigned char> din(in);
  Dev<unsigned> dbins(BINS);
  ms = timed([&] { dbins.fill(0); },
             [&] { LAUNCH(histogram, n / (64 * BINS), BINS, din.p, dbins.p, n); }, true);
  return dbins.get() == want;
}

static bool run_scan(double& ms) {
  int n = scaled(1 << 22, 1, BLOCK);
  std::vector<int> in(n);
  for (int& x : in) x = rnd() >> 14;
  Dev<int> din(in), dout(n);
  ms = timed([&] { dout.fill(0xff); }, [&] { LAUNCH(scan, n / BLOCK, BLOCK, din.p, dout.p, n); });
  auto out = dout.get();
  for (int i = 0, want = 0; i < n; i++) {
    want = (i % BLOCK ? want : 0) + in[i];
    if (out[i] != want) return false;
  }
  return true;
}

// 4 to 28 entries a row, at random within 4096 columns of the diagonal.
static bool run_spmv(double& ms) {
  int n = scaled(1 << 20, 1, BLOCK);
  std::vector<int> ptr(n + 1);
  for (int r = 0; r < n; r++) ptr[r + 1] = ptr[r] + 4 + rnd() % 25;
  std::vector<int> cols(ptr[n]);
  for (int r = 0; r < n; r++)
    for (int j = ptr[r]; j < ptr[r + 1]; j++)
      cols[j] = std::min(n - 1, std::max(0, r + (int)(rnd() >> 11) - 4096));
  auto vals = randoms(ptr[n], -1, 1), x = randoms(n, -1, 1);
  Dev<int> dptr(ptr), dcols(cols);
  Dev<float> dvals(vals), dx(x), dy(n);
  ms = timed([&] { dy.fill(0xff); },
             [&] { LAUNCH(spmv, n / BLOCK, BLOCK, dptr.p, dcols.p, dvals.p, dx.p, dy.p, n); });
  auto y = dy.get();
  for (int r = 0; r < n; r++) {
    double want = 0;
    for (int j = ptr[r]; j < ptr[r + 1]; j++) want += (double)vals[j] * x[cols[j]];
    if (!within(y[r], want, 2e-5)) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  return run_all({{"vecadd", run_vecadd},
                  {"sgemm_tiled", run_sgemm_tiled},
                  {"sgemm_naive", run_sgemm_naive},
                  {"reduce", run_reduce},
                  {"transpose", run_transpose},
                  {"conv5x5", run_conv5x5},
                  {"blackscholes", run_blackscholes},
                  {"mandelbrot", run_mandelbrot},
                  {"nbody", run_nbody},
                  {"histogram", run_histogram},
                  {"scan", run_scan},
                  {"spmv", run_spmv}},
                 argc - 1, argv + 1);
}
