// From what a method says of its kernels to their source.
#pragma once

#include <string>
#include <vector>

#include "emit/emit.hpp"

namespace shoal::generator {

/// A kernel that calls `function<Kernel>(arguments)`.
struct Draft {
  std::vector<std::string> headers;  // such as "base/scalar.cuh"
  std::string function;
  std::string members;       // of Kernel, beyond problem_members
  Entry entry;               // less its name
  int blocks = 0;            // that a multiprocessor's registers must hold, unless it is 0
  std::string opening = {};  // statements that come before the call
  bool any_size = false;     // it serves many sizes, so its name has none
};

/// The kernels run in this order. `handed_bytes` is as in Source.
Source write_source(const Problem& problem, const std::vector<Draft>& drafts, std::int64_t handed_bytes = 0);

}  // namespace shoal::generator
