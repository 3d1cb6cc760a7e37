#include "lu/lu.hpp"

#include <shoal/lu.hpp>

#include "emit/spelling.hpp"
#include "lu/methods.hpp"
#include "refuse.hpp"

namespace shoal::generator::lu {
namespace {

constexpr KeyOf<Gesv> gesv_keys[] = {key<&Gesv::n>(field::n),
                                     key<&Gesv::nrhs>(field::nrhs),
                                     key<&Gesv::a>(field::a),
                                     key<&Gesv::b>(field::b),
                                     key<&Gesv::x>(field::x).following(field::b),
                                     key<&Gesv::keep_factors>(field::keep_factors),
                                     key<&Gesv::rcond>(rcond),
                                     key<&Gesv::equilibrate>(equilibrate),
                                     key<&Gesv::shifted>(field::shifted),
                                     key<&Gesv::masked>(field::masked),
                                     Key{&field::mixed},
                                     key<&Gesv::assembly, &Assembly::rhs>(field::rhs),
                                     key<&Gesv::assembly, &Assembly::consume>(field::consume),
                                     key<&Gesv::pivoting>(pivoting),
                                     key<&Gesv::algorithm>(field::algorithm),
                                     key<&Gesv::assembly, &Assembly::data_bytes>(field::data_bytes),
                                     key<&Gesv::assembly, &Assembly::source>(field::assembly)};

constexpr KeyOf<Getrf> getrf_keys[] = {
    key<&Getrf::n>(field::n),
    key<&Getrf::a>(field::a),
    key<&Getrf::rcond>(rcond),
    key<&Getrf::shifted>(field::shifted),
    key<&Getrf::masked>(field::masked),
    Key{&field::mixed},
    key<&Getrf::assembly, &Assembly::rhs>(field::rhs).not_in_text(),
    key<&Getrf::assembly, &Assembly::consume>(field::consume).not_in_text(),
    key<&Getrf::pivoting>(pivoting),
    key<&Getrf::algorithm>(field::algorithm),
    key<&Getrf::assembly, &Assembly::data_bytes>(field::data_bytes),
    key<&Getrf::assembly, &Assembly::source>(field::assembly)};

constexpr KeyOf<Getrs> getrs_keys[] = {
    key<&Getrs::n>(field::n),           key<&Getrs::nrhs>(field::nrhs),
    key<&Getrs::op>(field::op),         key<&Getrs::a>(field::a),
    key<&Getrs::b>(field::b),           key<&Getrs::x>(field::x).following(field::b),
    key<&Getrs::masked>(field::masked), Key{&field::mixed},
    key<&Getrs::pivoting>(pivoting),    key<&Getrs::algorithm>(field::algorithm)};

constexpr KeyOf<Inverse> inverse_keys[] = {
    key<&Inverse::n>(field::n),
    key<&Inverse::a>(field::a),
    key<&Inverse::x>(field::x).following(field::a),
    key<&Inverse::rcond>(rcond),
    key<&Inverse::shifted>(field::shifted),
    key<&Inverse::masked>(field::masked),
    Key{&field::mixed},
    key<&Inverse::assembly, &Assembly::rhs>(field::rhs).not_in_text(),
    key<&Inverse::assembly, &Assembly::consume>(field::consume).not_in_text(),
    key<&Inverse::pivoting>(pivoting),
    key<&Inverse::algorithm>(field::algorithm),
    key<&Inverse::assembly, &Assembly::data_bytes>(field::data_bytes),
    key<&Inverse::assembly, &Assembly::source>(field::assembly)};

constexpr KeyOf<Getri> getri_keys[] = {
    key<&Getri::n>(field::n), key<&Getri::a>(field::a),        key<&Getri::x>(field::x).following(field::a),
    Key{&field::mixed},       key<&Getri::pivoting>(pivoting), key<&Getri::algorithm>(field::algorithm)};

constexpr KeyOf<Det> det_keys[] = {key<&Det::n>(field::n), key<&Det::a>(field::a),
                                   key<&Det::logarithm>(logarithm), Key{&field::mixed},
                                   key<&Det::algorithm>(field::algorithm)};

void check(const Problem& problem) {
  const bool keeps = problem[field::keep_factors];
  if (problem[rcond] && problem.n() > 0 && problem[field::nrhs] == 0 && !keeps)
    refuse("rcond is asked for, but with nrhs=0 nothing is factored: use getrf, or keep_factors");
  if (problem[equilibrate] && keeps)
    refuse("equilibrate factors a scaled matrix, which getrs could not use: leave out keep_factors");
  if (problem[field::algorithm] == Algorithm::cramer && !cramer_serves(problem)) {
    refuse(
        "algorithm=cramer makes and uses no factors, so it serves only gesv without keep_factors, rcond, "
        "equilibrate or pivoting=none");
  }
  if (problem[field::algorithm] == Algorithm::huard && by_huard.limit(problem) == 0) {
    refuse(
        "algorithm=huard makes and uses no factors, so it serves only gesv with up to 32 right-hand sides, "
        "and without keep_factors, rcond, equilibrate or a shared matrix");
  }
  if (problem[field::algorithm] == Algorithm::left_looking && in_one_warp.limit(problem) == 0)
    refuse("algorithm=left-looking serves LU only in an f64 getrf, without rcond or pivoting=none");
}

constexpr const Method* getrf_methods[] = {&in_thread, &in_one_warp, &in_lanes, &in_block};
constexpr const Method* gesv_methods[] = {&by_cramer, &in_thread, &by_huard, &in_lanes, &in_block};
constexpr const Method* methods[] = {&in_thread, &in_lanes, &in_block};

}  // namespace

constinit const Operation gesv = {.name = "gesv",
                                  .family = "lu",
                                  .fields = fields<gesv_keys>(),
                                  .check = check,
                                  .signature = dense_signature<describe>,
                                  .without_rhs = &getrf,
                                  .methods = gesv_methods};

constinit const Operation getrf = {.name = "getrf",
                                   .family = "lu",
                                   .fields = fields<getrf_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = getrf_methods};

constinit const Operation getrs = {.name = "getrs",
                                   .family = "lu",
                                   .fields = fields<getrs_keys>(),
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation inverse = {.name = "inverse",
                                     .family = "lu",
                                     .fields = fields<inverse_keys>(),
                                     .check = check,
                                     .signature = dense_signature<describe>,
                                     .methods = methods};

constinit const Operation getri = {.name = "getri",
                                   .family = "lu",
                                   .fields = fields<getri_keys>(),
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation det = {.name = "det",
                                 .family = "lu",
                                 .fields = fields<det_keys>(),
                                 .signature = dense_signature<describe>,
                                 .methods = methods};

Dense describe(const Problem& problem) {
  const Operation* operation = &problem.operation();
  const Result result = problem.has(field::b)   ? Result::solution
                        : problem.has(field::x) ? Result::inverse
                        : operation == &det     ? Result::other
                                                : Result::factors;
  Dense dense(problem, operation == &getrs || operation == &getri ? Input::factors : Input::matrix, result);
  dense.has_pivots = exchanges_rows(problem) && !dense.drops_factors();
  dense.equilibrates = problem[equilibrate];
  dense.constants =
      constant("bool pivoting", exchanges_rows(problem)) + constant("bool rcond", problem[rcond]);

  const ElementType real = element_type(real_type(dense.type));
  if (operation == &det) {
    dense.constants += constant("bool logarithm", problem[logarithm]);
    dense.numbers.push_back(
        number_shape(problem[logarithm] ? "sign" : "det", element_type(dense.type), Use::written, 1));
  }
  if (problem[logarithm]) dense.numbers.push_back(number_shape("logarithm", real, Use::written, 0));
  // LAPACK gives an empty matrix an rcond of 1.
  if (problem[rcond]) dense.numbers.push_back(number_shape("rcond", real, Use::written, 1));
  return dense;
}

}  // namespace shoal::generator::lu
