#include "dealer.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "assembly.hpp"
#include "method/method.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using generator::Field;
using generator::Key;

std::vector<Problem> members_of(std::string_view form) {
  return generator::parse_problems(
      std::string(form).insert(std::min(form.find(' '), form.size()), " f64 n=1"));
}

std::vector<const Field*> sizes_of(const Problem& problem) {
  std::vector<const Field*> sizes;
  for (const Key& key : problem.operation().fields.keys) {
    if (key.field->kind == Field::Kind::size) sizes.push_back(key.field);
  }
  return sizes;
}

// Packed half of the time.
Layout any_layout(Layout::Kind kind, const generator::Shape& shape, Random& random) {
  std::optional<Index> ld;
  if (random.coin()) {
    const auto padding = random.pick<Index>({1, 2, 5});
    ld = padding == 2 && !shape.listed()
             ? Layout::open
             : (kind == Layout::Kind::row_major ? shape.columns : shape.rows) + padding;
  }
  return generator::with_ld(kind, ld);
}

const std::vector<std::vector<const Field*>>& option_sets() {
  static const std::vector<std::vector<const Field*>> all{
      {&field::shifted},
      {&field::masked, &field::assembly, &field::rhs, &field::consume},
      {&field::shifted, &field::masked},
      {&field::assembly, &field::consume},
      {&field::masked},
      {&field::assembly, &field::rhs},
      {&field::assembly},
      {&field::masked, &field::assembly}};
  return all;
}

}  // namespace

std::optional<Problem> valid(const Problem& problem) {
  try {
    return generator::checked(problem);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::invalid_argument) throw;
    return {};
  }
}

bool offers(const Problem& problem, const Field& field) {
  return std::ranges::any_of(problem.operation().fields.keys,
                             [&](const Key& key) { return key.field == &field && key.in_text; });
}

bool offers(std::string_view family, const Field& field) {
  return std::ranges::any_of(generator::all_operations(), [&](const generator::Operation* operation) {
    return operation->family == family && offers(Problem(*operation, Type::f64, 0), field);
  });
}

std::vector<Algorithm> algorithms_of(const Problem& problem) {
  std::vector<Algorithm> all;
  for (const generator::Method* method : problem.operation().methods) all.push_back(method->algorithm());
  return all;
}

std::vector<Problem> every_form(std::string_view family) {
  std::vector<Problem> all;
  for (const std::string_view form : reference_of(family).samples().forms) {
    for (const Problem& member : members_of(form)) {
      if (std::ranges::count(all, member) == 0) all.push_back(member);
    }
  }
  return all;
}

Dealer::Dealer(std::string_view family, std::string_view seed) : random_(std::string(family).append(seed)) {
  for (const std::string_view form : reference_of(family).samples().forms)
    forms_.emplace_back(members_of(form));
}

Problem Dealer::form() {
  Problem problem = forms_[turn_++ % forms()].deal(random_);
  problem.set(types_.deal(random_));
  return problem;
}

Problem Dealer::sized(const Problem& form, Index size) {
  const std::vector<const Field*> sizes = sizes_of(form);
  while (sizes.size() > 1 && random_.below(8) != 0) {
    Problem problem = form;
    for (const Field* one : sizes)
      problem.set_value(*one, random_.between(1, random_.coin() ? size : std::min<Index>(size, 32)));
    problem.set_value(*random_.pick(sizes), size);
    if (valid(problem)) return problem;
  }
  return with_order(form, size);
}

std::optional<Problem> Dealer::sized_for(Algorithm algorithm, Problem form, Index most) {
  if (std::ranges::count(algorithms_of(form), algorithm) == 0) return {};
  if (form.has(field::algorithm)) form.set(field::algorithm, algorithm);
  if (!valid(form)) return {};
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (auto problem =
            valid(sized(form, random_.between(2, random_.coin() ? most : std::min<Index>(most, 20)))))
      return problem;
  }
  return form;
}

// An algorithm may not take every layout or count.
Problem Dealer::laid_out(const Problem& problem) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    if (const std::optional<Problem> dealt = valid(any_layouts(problem))) return *dealt;
  }
  return generator::checked(any_layouts(problem));
}

Problem Dealer::any_layouts(Problem problem) {
  if (problem.has(field::nrhs)) problem.set(field::nrhs, counts_.deal(random_));
  const generator::Signature signature = signature_of(problem);
  std::set<const Field*> dealt;
  for (const generator::Shape& shape : signature.operands) {
    if (shape.field == nullptr) continue;
    const std::vector kinds{Kind::column_major, Kind::row_major, Kind::interleaved, Kind::pointers,
                            Kind::shared};
    const generator::Shape* input = signature.find(shape.may_be);
    const bool follows =
        input != nullptr && problem[*input->field].kind() != Kind::shared && random_.below(3) != 0;
    Deck<Kind>& deck = shape.written ? outputs_ : inputs_.try_emplace(shape.name, kinds).first->second;
    problem.set(*shape.field,
                follows ? problem[*input->field] : any_layout(deck.deal(random_), shape, random_));
    dealt.insert(shape.field);
  }
  for (const Key& key : problem.operation().fields.keys) {
    if (key.field->kind == Field::Kind::layout && !dealt.contains(key.field))
      problem.set_value(*key.field, usual_value(problem, key));
  }
  return problem;
}

Problem Dealer::form_with_options() {
  for (;;) {
    const std::vector<const Field*>& options = option_sets()[option_turn_++ % option_sets().size()];
    for (Index attempt = 0; attempt < forms(); ++attempt) {
      Problem problem = form();
      if (!std::ranges::all_of(options, [&](const Field* option) { return offers(problem, *option); }))
        continue;
      for (const Field* option : options) {
        if (option == &field::assembly) {
          problem = with_test_assembly(problem);
        } else {
          problem.set_value(*option, Index{1});
        }
      }
      if (valid(problem)) return problem;
    }
  }
}

}  // namespace shoal::test
