#include "plan/contract.hpp"

#include <algorithm>
#include <stdexcept>

namespace shoal::detail {

Contract::Contract(const generator::Problem& checked)
    : problem(checked),
      nrhs(static_cast<int>(checked[generator::field::nrhs])),
      data_bytes(checked[generator::field::data_bytes]),
      consumes(checked[generator::field::consume]) {
  const generator::Signature signature = generator::signature_of(problem);
  info = signature.info;
  alpha = signature.alpha;
  beta = signature.beta;
  length = static_cast<int>(signature.length);
  lines = signature.lines;
  const auto position = [&](std::string_view name) -> std::optional<std::size_t> {
    const generator::Shape* found = signature.find(name);
    return found == nullptr ? std::nullopt : std::optional(found - signature.operands.data());
  };
  for (const generator::Shape& shape : signature.operands) {
    const OperandField* field = std::ranges::find(operand_fields, shape.name, &OperandField::name);
    if (field == std::end(operand_fields) || roles.size() == device::max_operands)
      throw std::logic_error("an operand needs its row in operand_fields, and a place within max_operands");
    takes.set(field - operand_fields);
    roles.push_back({shape, field->member, position(shape.may_be), position(shape.goes_with)});
  }
}

}  // namespace shoal::detail
