// Solves two systems of order 2 on the GPU or, given any argument, on the host back end.
#include <iostream>
#include <vector>

#include <shoal/shoal.hpp>

int main(int argc, char**) try {
  const shoal::Engine engine({.device = argc > 1 ? shoal::Device::host() : shoal::Device::cuda()});
  const shoal::Plan solve = engine.plan(shoal::Gesv{.type = shoal::Type::f64, .n = 2});

  // Column-major matrices, one after the other. Pointers from cudaMalloc would do as well.
  const shoal::Buffer a(engine, std::vector<double>{2, 1, 1, 3, /**/ 0, 1, 4, 0});
  const shoal::Buffer b(engine, std::vector<double>{4, 7, /**/ 16, 3});
  shoal::Buffer<double> x(engine, 4);
  shoal::Buffer<int> info(engine, 2);
  solve.run({.batch = 2, .a = a.data(), .b = b.data(), .x = x.data(), .info = info.data()});

  for (const double value : x.to_vector()) std::cout << value << '\n';  // 1, 2 and 3, 4
} catch (const shoal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
