// The parts of a block's shared memory. The generator lays them out, and a kernel asks for each by its name:
// `block.template region<typename K::Diagonal, Divisor<T>[K::n]>()`, which checks that the type fits.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"
#include "rounding.hpp"

namespace shoal::generator {

struct Region {
  std::string_view name;
  int bytes = 0;
  int alignment = 16;
};

template <class T>
Region array_of(std::string_view name, int count) {
  return {name, count * static_cast<int>(sizeof(T)), alignof(T)};
}

inline Region elements(std::string_view name, Type type, int count) {
  return {name, count * element_bytes(type), real_bytes(type)};
}

/// Of the device's Divisor.
inline Region divisors(std::string_view name, Type type, int count) {
  return {name, count * (element_bytes(type) + real_bytes(type)), real_bytes(type)};
}

/// Of the device's Block::Votes.
inline Region votes(std::string_view name, int threads) { return array_of<short>(name, threads / 32); }

struct RegionPlan {
  std::string members;  // a struct for each region
  int end = 0;          // a multiple of 16
};

/// From `start` on, with no gap between them.
RegionPlan lay_out(std::vector<Region> regions, int start);

}  // namespace shoal::generator
