#pragma once

namespace shoal::generator {

constexpr int divide_up(int size, int unit) { return (size + unit - 1) / unit; }
constexpr int round_up(int size, int unit) { return divide_up(size, unit) * unit; }

}  // namespace shoal::generator
