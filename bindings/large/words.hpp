// Calls a foreign function whose parameters are all integers or pointers, with no declaration of it. On
// x86-64 and AArch64 Linux each such argument takes one word, whatever its width, and spare ones are ignored.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <vector>

namespace shoal::large {

struct Word {
  template <std::integral T>
  Word(T number) : bits(static_cast<std::intptr_t>(number)) {}
  Word(const void* pointer) : bits(reinterpret_cast<std::intptr_t>(pointer)) {}

  std::intptr_t bits;
};

using Words = std::vector<Word>;

inline Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The spare words are 1, as Fortran takes the length of each of its letters after its own arguments.
inline int call_with(void* function, const Words& arguments) {
  std::array<std::intptr_t, 26> words{};
  words.fill(1);
  for (std::size_t i = 0; i < arguments.size(); ++i) words.at(i) = arguments[i].bits;
  return std::apply(
      [function](auto... word) { return reinterpret_cast<int (*)(decltype(word)...)>(function)(word...); },
      words);
}

}  // namespace shoal::large
