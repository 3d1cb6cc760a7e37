// The controls of fake_driver.cpp, for a process that has it as its driver.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/arguments.cuh"
#include "support.hpp"

namespace shoal::test {

class FakeDriver {
  template <class Function>
  static Function* control(const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen(fake_driver().c_str(), RTLD_NOW), name));
  }

 public:
  using Graph = std::unique_ptr<void, void (*)(void*)>;

  FakeDriver() {
    control<void(void (*)(const void*))>("fake_on_launch")([](const void* parameter) {
      launches.push_back(*static_cast<const device::Arguments*>(parameter));
      most_allocated = std::max(most_allocated, control<long long()>("fake_allocated")());
    });
  }

  static Graph capture(const std::function<void()>& work) {
    control<void()>("fake_begin_capture")();
    work();
    return {control<void*()>("fake_end_capture")(), control<void(void*)>("fake_destroy_graph")};
  }

  static inline std::vector<device::Arguments> launches;
  static inline long long most_allocated = 0;  // at any of them
  int (*pools)() = control<int()>("fake_pools");
  long long (*allocated)() = control<long long()>("fake_allocated");
  const std::string* (*find)(const void*, std::size_t, std::size_t*) =
      control<const std::string*(const void*, std::size_t, std::size_t*)>("fake_find");
  void (*adopt)(const void*, std::size_t, bool) = control<void(const void*, std::size_t, bool)>("fake_adopt");
  void (*reset)() = control<void()>("fake_reset");
};

}  // namespace shoal::test
