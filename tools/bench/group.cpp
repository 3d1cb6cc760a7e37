#include "group.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include <cublas_v2.h>
#include <fmt/format.h>

#include <shoal/shoal.hpp>

#include "gpu.hpp"
#include "parallel.hpp"

namespace shoal::bench {
namespace {

constexpr std::int64_t gib = std::int64_t{1} << 30;

template <class T>
std::shared_ptr<T[]> pinned_array(std::int64_t count) {
  void* data = nullptr;
  check(cudaMallocHost(&data, count * sizeof(T)));
  return {static_cast<T*>(data), cudaFreeHost};
}

// Calls work(first, end) for ranges that cover the count, on all cores.
template <class Work>
void in_ranges(std::int64_t count, const Work& work) {
  constexpr std::int64_t ranges = 256;
  detail::parallel_for(ranges, detail::hardware_threads(), [&](std::int64_t range) {
    work(count * range / ranges, count * (range + 1) / ranges);
  });
}

template <class T>
void fill_uniform(T* values, std::int64_t count) {
  in_ranges(count, [&](std::int64_t first, std::int64_t end) {
    std::mt19937_64 bits(first);
    std::generate(values + first, values + end,
                  [&] { return static_cast<T>(std::ldexp(static_cast<std::int64_t>(bits()), -63)); });
  });
}

// The median seconds of each, on the host's clock. They take turns, so that a card that slows as it warms
// favours none, and the first round is not counted.
std::vector<double> race(int rounds, const std::vector<std::function<void()>>& runners) {
  std::vector<std::vector<double>> seconds(runners.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      runners[i]();
      check(cudaDeviceSynchronize());
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (round > 0) seconds[i].push_back(taken.count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : seconds) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

bool meets_lapack_ratio(std::int64_t n, const double* a, const double* b, const double* x) {
  double norm_a = 0;
  double norm_x = 0;
  double norm_residual = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    double column = 0;
    double residual = b[i];
    for (std::int64_t j = 0; j < n; ++j) {
      column += std::abs(a[i * n + j]);
      residual -= a[j * n + i] * x[j];
    }
    norm_a = std::max(norm_a, column);
    norm_x += std::abs(x[i]);
    norm_residual += std::abs(residual);
  }
  return norm_residual < 30 * norm_a * norm_x * std::ldexp(1.0, -53);
}

struct HostSystems {
  const char* memory;
  std::int64_t bytes;  // of A and B
  const double* inputs;
  double* outputs;
};

void report_streaming(const Engine& engine, std::int64_t n, const HostSystems& host, Figures& figures) {
  const std::int64_t batch = host.bytes / ((n * n + n) * std::int64_t{sizeof(double)});
  const double* const a = host.inputs;
  const double* const b = a + batch * n * n;
  double* const x = host.outputs;
  auto* const info = reinterpret_cast<std::int32_t*>(x + batch * n);
  const Plan plan = engine.plan(Gesv{.n = n});
  Buffer<std::byte> sink(engine, gib);
  const auto copy = [&] {
    for (std::int64_t done = 0; done < host.bytes; done += gib)
      check(cudaMemcpyAsync(sink.data(), a + done / sizeof(double), gib, cudaMemcpyHostToDevice));
  };

  const Group group({.devices = {engine.device()}, .memory_cap = gib});
  const std::int64_t free_before = free_device_bytes();
  const std::vector<double> seconds =
      race(3, {copy, [&] { group.run(plan, {.batch = batch, .a = a, .b = b, .x = x, .info = info}); }});
  std::atomic<std::int64_t> wrong = 0;
  in_ranges(batch, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t k = first; k < end; ++k) {
      if (info[k] != 0 || !meets_lapack_ratio(n, a + k * n * n, b + k * n, x + k * n)) ++wrong;
    }
  });
  const double gigabytes = static_cast<double>(host.bytes) * 1e-9;
  const std::int64_t device_mib = (free_before - free_device_bytes()) >> 20;
  fmt::print("{:<14} {:<9} {:>4} {:>10} {:>10.1f} {:>10.1f} {:>6.1f}% {:>11} {:>6}\n", plan.info().problem,
             host.memory, host.bytes / gib, batch, gigabytes / seconds[0], gigabytes / seconds[1],
             100 * seconds[0] / seconds[1], device_mib, wrong.load());
  std::fflush(stdout);
  const std::string batch_name = fmt::format("{} {} GiB n={}", host.memory, host.bytes / gib, n);
  figures.values[batch_name + " copy GB/s"] = gigabytes / seconds[0];
  figures.values[batch_name + " Shoal GB/s"] = gigabytes / seconds[1];
  figures.values[batch_name + " device MiB"] = static_cast<double>(device_mib);
  figures.right &= wrong == 0;
}

void report_streaming(const Engine& engine, Figures& figures) {
  fmt::print("Host systems under a cap of 1 GiB, against a copy of A and B from the same memory\n");
  fmt::print("{:<14} {:<9} {:>4} {:>10} {:>10} {:>10} {:>7} {:>11} {:>6}\n", "problem", "memory", "GiB",
             "systems", "copy GB/s", "Shoal GB/s", "share", "device MiB", "wrong");
  const auto sweep = [&](const char* memory, std::int64_t bytes, const auto& allocate) {
    // X and info take under an eighth of A and B.
    const std::int64_t count = bytes / std::int64_t{sizeof(double)};
    const auto data = allocate(count + count / 8);
    fill_uniform(data.get(), count + count / 8);
    for (const int n : {8, 16, 32})
      report_streaming(engine, n, {memory, bytes, data.get(), data.get() + count}, figures);
  };
  sweep("pinned", 16 * gib, pinned_array<double>);
  sweep("pageable", 2 * gib,
        [](std::int64_t count) { return std::make_unique_for_overwrite<double[]>(count); });
}

// Of a sample of the entries, those that are further from the exact sum than full precision allows.
template <class T>
int wrong_entries(int n, const T* a, const T* b, const T* c) {
  std::mt19937 bits(n);
  int wrong = 0;
  for (int sample = 0; sample < 256; ++sample) {
    const std::int64_t i = bits() % n;
    const std::int64_t j = bits() % n;
    long double sum = 0;
    long double magnitude = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      const long double term = static_cast<long double>(a[k * n + i]) * b[j * n + k];
      sum += term;
      magnitude += std::abs(term);
    }
    wrong += std::abs(c[j * n + i] - sum) < 8 * std::numeric_limits<T>::epsilon() * magnitude ? 0 : 1;
  }
  return wrong;
}

template <class T, class Gemm>
void report_product(const Engine& engine, const char* type, cublasHandle_t handle, Gemm gemm,
                    Figures& figures) {
  constexpr int n = 8192;
  constexpr std::int64_t size = std::int64_t{n} * n;
  const auto host = pinned_array<T>(3 * size);
  fill_uniform(host.get(), 3 * size);
  Buffer<T> device(engine, 4 * size);
  device.upload({host.get(), 3 * size});
  const Group group({.devices = {engine.device()}});
  const auto on_group = [&](T* data) {
    return [&group, data] {
      group.gemm({.a = {data, n, n}, .b = {data + size, n, n}, .c = {data + 2 * size, n, n}});
    };
  };
  const auto on_cublas = [&] {
    const T one = 1;
    const T zero = 0;
    T* const data = device.data();
    check(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, data, n, data + size, n, &zero,
               data + 3 * size, n));
  };
  const std::vector<double> seconds = race(11, {on_cublas, on_group(device.data())});
  const double from_host = race(3, {on_group(host.get())}).front();

  const auto row = [&](const char* memory, double taken) {
    const int wrong = wrong_entries(n, host.get(), host.get() + size, host.get() + 2 * size);
    fmt::print("{:<5} {:<9} {:>10.2f} {:>9.2f} {:>+8.1f}% {:>8.1f} {:>6}\n", type, memory, seconds[0] * 1e3,
               taken * 1e3, 100 * (taken / seconds[0] - 1), 2e-12 * n * size / taken, wrong);
    figures.values[fmt::format("product {} {} ms", type, memory)] = taken * 1e3;
    figures.right &= wrong == 0;
  };
  figures.values[fmt::format("product {} cuBLAS ms", type)] = seconds[0] * 1e3;
  row("pinned", from_host);
  device.download({host.get(), 3 * size});
  row("device", seconds[1]);
}

}  // namespace

Figures report_group() {
  const Engine engine;
  fmt::print("{}, as a group of one\n\n", engine.device_name());
  Figures figures{.card = engine.device_name()};
  report_streaming(engine, figures);

  fmt::print("\nA product of order 8192, against cuBLAS on operands that are on the device\n");
  fmt::print("{:<5} {:<9} {:>10} {:>9} {:>9} {:>8} {:>6}\n", "type", "operands", "cuBLAS ms", "Shoal ms",
             "slower", "Tflop/s", "wrong");
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
  report_product<float>(engine, "f32", handle, cublasSgemm, figures);
  report_product<double>(engine, "f64", handle, cublasDgemm, figures);
  return figures;
}

}  // namespace shoal::bench
