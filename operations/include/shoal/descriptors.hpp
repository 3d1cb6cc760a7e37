// What to solve: everything that a kernel is specialised to. Write descriptors with designated initialisers.
#pragma once

#include <variant>

#include <shoal/band.hpp>
#include <shoal/cholesky.hpp>
#include <shoal/eigen.hpp>
#include <shoal/lu.hpp>
#include <shoal/product.hpp>
#include <shoal/qr.hpp>
#include <shoal/svd.hpp>
#include <shoal/triangular.hpp>

namespace shoal {

/// Any descriptor. Later releases add alternatives.
using Descriptor =
    std::variant<Gesv, Getrf, Getrs, Trsm, Gemv, Gemm, Inverse, Getri, Det, Potrf, Potrs, Posv, Geqrf, Gels,
                 Syev, Gesvd, Polar, Pinv, Qr, Gelss, Gtsv, Gttrf, Gttrs, Gbsv, Gbtrf, Gbtrs, Btsv>;

}  // namespace shoal
