// Gemv and gemm in one form: C = alpha op(A) op(B) + beta C.
#pragma once

#include "problem/signature.hpp"
#include "product/product.hpp"

namespace shoal::generator::product {

struct Product {
  int m = 0;
  int n = 0;
  int k = 0;
  int bytes = 0;  // of an element
  int parts = 1;  // its real numbers
  Op op_a = Op::none;
  Op op_b = Op::none;
  Shape a;
  Shape b;
  Shape c;

  explicit Product(const Problem& problem)
      : bytes(element_bytes(problem.type())),
        parts(is_complex(problem.type()) ? 2 : 1),
        op_a(problem.has(field::op) ? problem[field::op] : problem[product::op_a]),
        op_b(problem[product::op_b]) {
    const std::vector<Shape> shapes = signature_of(problem).operands;
    a = shapes[0];
    b = shapes[1];
    c = shapes[2];
    m = static_cast<int>(c.rows);
    n = static_cast<int>(c.columns);
    k = static_cast<int>(op_a == Op::none ? a.columns : a.rows);
  }

  /// The elements that one instruction can load from shared memory.
  [[nodiscard]] int widest_load() const { return 16 / bytes; }
};

inline bool is_shared(const Shape& shape) { return shape.layout.kind() == Layout::Kind::shared; }

}  // namespace shoal::generator::product
