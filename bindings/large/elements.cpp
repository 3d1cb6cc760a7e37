#include "elements.hpp"

#include <algorithm>

namespace shoal::large {
namespace {

/// Calls `work` with a zero of the type.
template <class Work>
void with_element(Type type, const Work& work) {
  switch (type) {
    case Type::f32: return work(float{});
    case Type::f64: return work(double{});
    case Type::c64: return work(std::complex<float>{});
    case Type::c128: return work(std::complex<double>{});
  }
}

}  // namespace

void widen(Type type, const void* from, std::span<Value> to) {
  with_element(type, [&]<class T>(T) { std::copy_n(static_cast<const T*>(from), to.size(), to.data()); });
}

void narrow(Type type, std::span<const Value> from, void* to) {
  with_element(type, [&]<class T>(T) {
    T* element = static_cast<T*>(to);
    for (const Value& value : from) {
      if constexpr (std::is_floating_point_v<T>) {
        *element++ = static_cast<T>(value.real());
      } else {
        *element++ = static_cast<T>(value);
      }
    }
  });
}

void conjugate(Type type, void* elements, Index count) {
  with_element(type, [&]<class T>(T) {
    if constexpr (!std::is_floating_point_v<T>) {
      for (T& element : std::span(static_cast<T*>(elements), count)) element = std::conj(element);
    }
  });
}

void copy_entries(Type type, Index rows, Index columns, const void* from, Steps from_steps, void* to,
                  Steps to_steps) {
  with_element(type, [&]<class T>(T) {
    for (Index j = 0; j < columns; ++j) {
      const T* source = static_cast<const T*>(from) + j * from_steps.across;
      T* target = static_cast<T*>(to) + j * to_steps.across;
      for (Index i = 0; i < rows; ++i) target[i * to_steps.down] = source[i * from_steps.down];
    }
  });
}

}  // namespace shoal::large
