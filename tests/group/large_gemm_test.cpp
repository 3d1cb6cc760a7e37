// One product across a group, against BLAS. Small whole numbers make every order of summation exact.
#include <cblas.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "device.hpp"
#include "errors.hpp"
#include "problem/text.hpp"
#include "rig.hpp"
#include "support.hpp"
#include "terms.hpp"

namespace shoal::test {
namespace {

constexpr double poison = std::numeric_limits<double>::quiet_NaN();
const std::vector distributions = {Distribution::columns, Distribution::rows, Distribution::inner};

Matrix blas_product(const LargeGemm& product, Value alpha, const Matrix& a, const Matrix& b, Value beta,
                    Matrix c) {
  const auto op = [](Op which) {
    return std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[static_cast<int>(which)];
  };
  const auto ld = [](const Matrix& matrix) { return static_cast<int>(std::max<Index>(1, matrix.rows())); };
  cblas_zgemm(CblasColMajor, op(product.op_a), op(product.op_b), c.rows(), c.columns(),
              product.op_a == Op::none ? a.columns() : a.rows(), &alpha, a.values().data(), ld(a),
              b.values().data(), ld(b), &beta, c.values().data(), ld(c));
  return c;
}

// A matrix in one memory, with padding of 7s, or distributed from there.
template <class T>
class Held {
 public:
  Held(const Rig& rig, const Matrix& matrix, Where where, Size padding = 0, std::optional<Split> split = {})
      : rig_(rig),
        rows_(matrix.rows()),
        columns_(matrix.columns()),
        ld_(rows_ + padding),
        memory_(rig.place(bytes_of(padded(matrix)), where)),
        text_(fmt::format("{} ld={} split={}", to_text(where), ld_, split ? static_cast<int>(*split) : -1)) {
    if (split) rig->copy(flat(), distributed_.emplace(rig.group(), rows_, columns_, *split));
  }

  Held(const Rig& rig, const Matrix& matrix, Random& random)
      : Held(rig, matrix, random.pick(everywhere), random.pick<Size>({0, 3}),
             random.pick<std::optional<Split>>({{}, {}, Split::rows, Split::columns, Split::replicated})) {}

  [[nodiscard]] MatrixView view() { return distributed_ ? MatrixView(*distributed_) : flat(); }
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Of a replicated matrix, each member sends back a share.
  [[nodiscard]] bool holds(const Matrix& matrix) const {
    if (distributed_) {
      rig_->copy(*distributed_, flat());
      for (std::size_t member = 0; member < rig_->devices().size(); ++member) {
        if (!part_holds(distributed_->part(member), matrix)) return false;
      }
    }
    const std::vector<T> expected = padded(matrix);
    return values_at(flat_data(), expected.size()) == expected;
  }

 private:
  static T narrowed(Value value) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  }

  [[nodiscard]] T* flat_data() const { return reinterpret_cast<T*>(memory_.get()); }
  [[nodiscard]] MatrixView flat() const { return {flat_data(), rows_, columns_, ld_}; }

  [[nodiscard]] std::vector<T> padded(const Matrix& matrix) const {
    std::vector<T> values(rows_ * columns_ == 0 ? 0 : (columns_ - 1) * ld_ + rows_, T(7));
    for (Index j = 0; j < columns_; ++j) {
      for (Index i = 0; i < rows_; ++i) values[j * ld_ + i] = narrowed(matrix(i, j));
    }
    return values;
  }

  [[nodiscard]] std::vector<T> values_at(const T* data, std::size_t count) const {
    std::vector<T> values(count);
    std::ranges::copy(rig_.read(reinterpret_cast<const std::byte*>(data), count * sizeof(T)),
                      reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  [[nodiscard]] bool part_holds(const Part<const T>& part, const Matrix& matrix) const {
    std::vector<T> expected;
    for (Index j = 0; j < part.columns; ++j) {
      for (Index i = 0; i < part.rows; ++i)
        expected.push_back(narrowed(matrix(part.first_row + i, part.first_column + j)));
    }
    return values_at(part.data, expected.size()) == expected;
  }

  const Rig& rig_;
  Size rows_;
  Size columns_;
  Size ld_;
  std::shared_ptr<std::byte> memory_;
  std::string text_;
  std::optional<DistributedMatrix<T>> distributed_;
};

template <class T>
void check_any_product(Type type, Distribution distribution, int round, Random& random) {
  const auto cap = random.pick<std::optional<Size>>({{}, 4608, 9000});
  const Rig rig(random.pick<std::size_t>({1, 2, 3, 4}), cap, round);
  const auto size = [&] {
    return random.pick<Size>({random.below(4), random.between(4, 24), random.between(24, 40)});
  };
  const Size m = size();
  const Size n = size();
  const Size k = size();
  const auto op = [&] { return random.pick({Op::none, Op::transpose, Op::adjoint}); };
  const Value alpha = random.below(8) == 0 ? 0 : 2.0 * random.unit(type);
  const Value beta = random.coin() ? 0 : 3.0 * random.unit(type);
  LargeGemm product{.alpha = alpha, .beta = beta, .op_a = op(), .op_b = op(), .distribution = distribution};
  const Matrix a = applied(product.op_a, random.integers(type, m, k));
  const Matrix b = applied(product.op_b, random.integers(type, k, n));
  const Matrix c = beta == 0.0 ? Matrix(m, n, poison) : random.integers(type, m, n);

  Held<T> held_a(rig, a, random);
  Held<T> held_b(rig, b, random);
  Held<T> held_c(rig, c, random);
  INFO(fmt::format(
      "{} m={} n={} k={} ops={},{} alpha={} beta={} distribution={} members={} cap={}; a {}; b {}; c {}",
      generator::name(type), m, n, k, generator::name(product.op_a), generator::name(product.op_b),
      to_text(alpha), to_text(beta), static_cast<int>(distribution), rig->devices().size(), cap.value_or(0),
      held_a.text(), held_b.text(), held_c.text()));
  product.a = held_a.view();
  product.b = held_b.view();
  product.c = held_c.view();
  // Distributed matrices are the caller's, and are not under the cap.
  for (std::size_t member = 0; member < rig->devices().size(); ++member)
    rig.watch(member).held = rig.watch(member).most_held = 0;
  CHECK_NOTHROW(rig->gemm(product));
  rig.check_tidy();
  CHECK(held_c.holds(blas_product(product, alpha, a, b, beta, c)));
  CHECK(held_a.holds(a));
  CHECK(held_b.holds(b));
}

// With operands in host memory.
Traffic multiply_on(const Rig& rig, Size m, Size n, Size k, Distribution distribution) {
  const std::vector<double> a(m * k, 1);
  const std::vector<double> b(k * n, 2);
  std::vector<double> c(m * n);
  const Size before = rig.copied();
  const Traffic traffic = rig->gemm(
      {.a = {a.data(), m, k}, .b = {b.data(), k, n}, .c = {c.data(), m, n}, .distribution = distribution});
  CHECK(std::ranges::count(c, 2 * k) == m * n);
  CHECK(traffic.bytes == rig.copied() - before);
  return traffic;
}

}  // namespace

TEST_CASE("a large product is BLAS's, in every type and distribution, wherever its operands are") {
  Random random("large products");
  for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128}) {
    for (const Distribution distribution :
         {Distribution::automatic, Distribution::columns, Distribution::rows, Distribution::inner}) {
      for (int round = 0; round < (on_gpu() ? 3 : 9); ++round)
        with_element(type,
                     [&]<class T>(T* /*type*/) { check_any_product<T>(type, distribution, round, random); });
    }
  }
}

TEST_CASE("single precision keeps all its digits") {
  constexpr Index n = 128;
  const Rig rig(2);
  Random random("digits");
  // TF32 would round these, and every sum of their products is a float.
  Matrix a(n, n);
  for (Value& value : a.values()) value = 2049.0 + 2.0 * static_cast<double>(random.below(1000));
  Matrix b(n, n);
  for (Value& value : b.values()) value = random.unit(Type::f32);
  Held<float> held_a(rig, a, Where::pinned);
  Held<float> held_b(rig, b, Where::pinned);
  Held<float> held_c(rig, Matrix(n, n), Where::pinned);
  rig->gemm({.a = held_a.view(), .b = held_b.view(), .c = held_c.view()});
  CHECK(held_c.holds(blas_product({}, 1, a, b, 0, Matrix(n, n))));
}

TEST_CASE("each distribution moves the bytes of its model, and the default the fewest") {
  constexpr Size p = 4;
  const Rig rig(p);
  for (const auto& [m, n, k] :
       {std::array<Size, 3>{8, 4100 * p, 6}, {90, 8, 12}, {8, 12, 300}, {20, 20, 20}}) {
    const std::string shape = fmt::format("m={} n={} k={}", m, n, k);
    INFO(shape);
    const std::array<Size, 3> model = {p * m * k + k * n + m * n, m * k + p * k * n + m * n,
                                       m * k + k * n + p * m * n};
    for (std::size_t i = 0; i < model.size(); ++i)
      CHECK(multiply_on(rig, m, n, k, distributions[i]).bytes == 8 * model[i]);
    const Traffic chosen = multiply_on(rig, m, n, k, Distribution::automatic);
    CHECK(chosen.distribution == distributions[std::ranges::min_element(model) - model.begin()]);
    CHECK(chosen.bytes == 8 * std::ranges::min(model));
  }
  // A cap that is too small for the cheapest rules it out.
  CHECK(multiply_on(Rig(2, 3712), 5, 5, 24, Distribution::automatic).distribution != Distribution::inner);
  // By columns, one member would do it all.
  CHECK(multiply_on(rig, 40, 1, 8, Distribution::automatic).distribution == Distribution::rows);
}

TEST_CASE("matrices that stay distributed are multiplied again with nothing moved, and outlive the group") {
  constexpr Index n = 9;
  Random random("resident");
  const Matrix a = random.integers(Type::f64, n, n);
  const Matrix b = random.integers(Type::f64, n, n);
  std::optional<DistributedMatrix<double>> kept;
  for (const Split split : {Split::columns, Split::rows}) {
    const Rig rig(4);
    Held<double> whole(rig, a, Where::pageable, 0, Split::replicated);
    Held<double> first(rig, b, Where::pageable, 0, split);
    Held<double> second(rig, Matrix(n, n), Where::pageable, 0, split);
    const Size before = rig.copied();
    for (const auto& [from, to] :
         {std::pair(first.view(), second.view()), std::pair(second.view(), first.view())}) {
      const bool left = split == Split::columns;
      CHECK(rig->gemm({.a = left ? whole.view() : from, .b = left ? from : whole.view(), .c = to}).bytes ==
            0);
    }
    CHECK(rig.copied() == before);
    CHECK(first.holds(split == Split::columns ? a * (a * b) : b * a * a));

    Held<double> rearranged(rig, Matrix(n, n), Where::pinned, 0, Split::rows);
    rig->copy(second.view(), rearranged.view());
    CHECK(rearranged.holds(split == Split::columns ? a * b : b * a));
    kept.emplace(rig.group(), n, n, split);
  }
  CHECK(kept->part(3).first_row == 7);
}

TEST_CASE("a bad product is refused before any work") {
  const Rig rig(2, 700);
  const std::vector<double> in(64);
  const std::vector<float> singles(64);
  std::vector<double> out(64);
  const MatrixView a{in.data(), 2, 3};
  const MatrixView b{in.data(), 3, 4};
  const MatrixView c{out.data(), 2, 4};
  const auto refused = [&](const std::vector<std::string>& parts, const LargeGemm& product) {
    check_refused(parts, [&] { rig->gemm(product); });
  };
  refused({"op(a) is 3 x 2", "op(b) is 3 x 4"}, {.a = a, .b = b, .c = c, .op_a = Op::transpose});
  refused({"c is not given"}, {.a = a, .b = b});
  refused({"op is 3"}, {.a = a, .b = b, .c = c, .op_b = static_cast<Op>(3)});
  refused({"distribution is 9"}, {.a = a, .b = b, .c = c, .distribution = static_cast<Distribution>(9)});
  check_refused({"split is 3"},
                [&] { return DistributedMatrix<float>(rig.group(), 1, 1, static_cast<Split>(3)); });
  refused({"c is 4 x 2"}, {.a = a, .b = b, .c = {out.data(), 4, 2}});
  refused({"b is f32", "one type"}, {.a = a, .b = {singles.data(), 3, 4}, .c = c});
  refused({"leading dimension of a is 1"}, {.a = {in.data(), 2, 3, 1}, .b = b, .c = c});
  refused({"a is -2 x 3"}, {.a = {in.data(), -2, 3}, .b = b, .c = c});
  refused({"b is null"}, {.a = a, .b = {static_cast<double*>(nullptr), 3, 4}, .c = c});
  refused({"c points to const"}, {.a = a, .b = b, .c = {in.data() + 32, 2, 4}});
  refused({"c is a itself"}, {.a = {out.data(), 2, 3}, .b = b, .c = c});
  refused({"c overlaps a"}, {.a = {out.data() + 7, 2, 3}, .b = b, .c = c});
  refused({"alpha", "imaginary"}, {.a = a, .b = b, .c = c, .alpha = Value(0, 1)});
  for (const Distribution distribution : distributions)
    refused({"memory_cap is 700"}, {.a = a, .b = b, .c = c, .distribution = distribution});
  const DistributedMatrix<double> foreign(Group({.devices = {device()}}), 2, 3, Split::rows);
  refused({"a is distributed over another group"}, {.a = foreign, .b = b, .c = c});
  check_refused({"from is 2 x 3", "to is 2 x 4"}, [&] { rig->copy(a, c); });
  check_refused({"no part 1"}, [&] { return foreign.part(1); });
  check_refused({"no memory holds"},
                [&] { return DistributedMatrix<float>(rig.group(), 1 << 30, 1 << 30, Split::rows); });
  CHECK(rig.watch(0).calls + rig.watch(1).calls == 0);
}

TEST_CASE("a member that fails in a product is named, and the next product is right") {
  const Rig rig(3, 6000, 8);
  for (const Distribution distribution : distributions) {
    rig.watch(2).failing_call = rig.watch(2).calls + 5;
    check_error(Error::Kind::device, {"member 2", "a planted fault"},
                [&] { multiply_on(rig, 30, 31, 32, distribution); });
    rig.check_tidy();
    CHECK(rig.watch(0).held == 0);
    multiply_on(rig, 30, 31, 32, distribution);
  }
}

TEST_CASE("BLAS is opened only for a large product, and its absence is explained") {
  if (rerun_alone("SHOAL_BLAS=nothing.so SHOAL_CUBLAS=nothing.so")) return;
  const Group group({.devices = {device()}});
  const double one = 1;
  double other = 0;
  DistributedMatrix<double> matrix(group, 1, 1, Split::rows);
  group.copy({&one, 1, 1}, matrix);
  check_error(Error::Kind::unavailable, {"nothing.so", on_gpu() ? "SHOAL_CUBLAS" : "SHOAL_BLAS"}, [&] {
    group.gemm({.a = matrix, .b = matrix, .c = {&other, 1, 1}});
  });
}

}  // namespace shoal::test
