// The registry of operations.
#include "all.hpp"

#include <algorithm>
#include <utility>

#include "band/band.hpp"
#include "cholesky/cholesky.hpp"
#include "eigen/eigen.hpp"
#include "lu/lu.hpp"
#include "problem/text.hpp"
#include "product/product.hpp"
#include "qr/qr.hpp"
#include "svd/svd.hpp"
#include "triangular/triangular.hpp"

namespace shoal::generator {

std::span<const Operation* const> all_operations() {
  // clang-format off
  static constexpr const Operation* all[] = {
      &lu::gesv, &lu::getrf, &lu::getrs, &lu::inverse, &lu::getri, &lu::det,
      &cholesky::potrf, &cholesky::potrs, &cholesky::posv,
      &qr::geqrf, &qr::gels, &qr::qr,
      &triangular::trsm,
      &product::gemv, &product::gemm,
      &eigen::syev,
      &svd::gesvd, &svd::polar, &svd::pinv, &svd::gelss,
      &band::gtsv, &band::gttrf, &band::gttrs, &band::gbsv, &band::gbtrf, &band::gbtrs, &band::btsv,
  };
  // clang-format on
  static_assert(std::size(all) == std::variant_size_v<Descriptor>, "each has a descriptor");
  return all;
}

Problem problem_of(const Descriptor& descriptor, bool mixed) {
  Problem problem = std::visit(
      [](const auto& given) {
        static const Operation& operation = **std::ranges::find_if(
            all_operations(),
            [&](const Operation* each) { return *each->fields.descriptor == typeid(given); });
        return Problem(operation, given.type,
                       [&](std::size_t key) { return operation.fields.read(&given, key); });
      },
      descriptor);
  return mixed ? as_mixed(std::move(problem)) : problem;
}

}  // namespace shoal::generator
