// Estimates the normals of a point cloud. A point's normal is the direction in which its neighbours spread
// least: the first eigenvector of their covariance. Each covariance is summed inside the kernel, so it is
// never stored.
//
// The points lie on a torus, whose true normals are known. Give any argument to use the GPU.
#include <array>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include <shoal/shoal.hpp>

namespace {

constexpr int rings = 48;
constexpr int around = 24;
constexpr int count = rings * around;

struct Data {
  const float* points;    // x, y and z of each
  const int* neighbours;  // nine for each point
};

constexpr const char* covariance = R"(
struct Data { const float* points; const int* neighbours; };

Element matrix(const Data& data, long long point, int i, int j) {
  float sum_i = 0, sum_j = 0, products = 0;
  for (int k = 0; k < 9; ++k) {
    const float* other = data.points + 3 * data.neighbours[9 * point + k];
    const float along_i = other[i] - data.points[3 * point + i];
    const float along_j = other[j] - data.points[3 * point + j];
    sum_i += along_i;
    sum_j += along_j;
    products += along_i * along_j;
  }
  return products - sum_i * sum_j / 9;
}
)";

struct Cloud {
  std::vector<float> points;
  std::vector<float> normals;
  std::vector<int> neighbours;
};

Cloud torus() {
  Cloud cloud;
  for (int point = 0; point < count; ++point) {
    const int ring = point / around;
    const double u = 2 * std::numbers::pi * ring / rings;
    const double v = 2 * std::numbers::pi * (point % around) / around;
    const std::array normal{std::cos(v) * std::cos(u), std::cos(v) * std::sin(u), std::sin(v)};
    const std::array centre{3 * std::cos(u), 3 * std::sin(u), 0.0};
    for (int i = 0; i < 3; ++i) {
      cloud.points.push_back(static_cast<float>(centre[i] + normal[i]));
      cloud.normals.push_back(static_cast<float>(normal[i]));
    }
    for (int k = 0; k < 9; ++k)
      cloud.neighbours.push_back((ring + rings + k / 3 - 1) % rings * around +
                                 (point + around + k % 3 - 1) % around);
  }
  return cloud;
}

}  // namespace

int main(int argc, char**) try {
  const shoal::Engine engine({.device = argc > 1 ? shoal::Device::cuda() : shoal::Device::host()});
  const shoal::Plan eigen =
      engine.plan(shoal::Syev{.type = shoal::Type::f32,
                              .n = 3,
                              .vectors = true,
                              .assembly = {.source = covariance, .data_bytes = sizeof(Data)}});

  const Cloud cloud = torus();
  const shoal::Buffer points(engine, cloud.points);
  const shoal::Buffer neighbours(engine, cloud.neighbours);
  shoal::Buffer<float> w(engine, cloud.points.size());
  shoal::Buffer<float> v(engine, 3 * cloud.points.size());
  const Data data{points.data(), neighbours.data()};
  eigen.run({.batch = count, .data = &data, .w = w.data(), .v = v.data()});

  // An eigenvector's sign is free.
  const std::vector<float> vectors = v.to_vector();
  int good = 0;
  for (int point = 0; point < count; ++point) {
    double cosine = 0;
    for (int i = 0; i < 3; ++i) cosine += vectors[9 * point + i] * cloud.normals[3 * point + i];
    good += std::abs(cosine) > std::cos(std::numbers::pi / 180) ? 1 : 0;
  }
  std::cout << good << " of " << count << " normals are within a degree of the torus's own\n";
  return good == count ? 0 : 1;
} catch (const shoal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
