#pragma once

#include <array>

#include <shoal/plan.hpp>

#include "status.hpp"

/// With what its untyped arguments point to.
struct shoalPlan {
 public:
  explicit shoalPlan(shoal::Plan made);

  /// Refuses null.
  static const shoalPlan& of(shoalPlan_t plan);

  [[nodiscard]] const shoal::Plan& plan() const { return plan_; }
  /// An operand that the plan does not take is passed on too, for the plan to refuse.
  [[nodiscard]] shoal::Arguments typed(const shoalArguments_t* arguments) const;

 private:
  struct Pointee {
    shoal::ElementType element = shoal::ElementType::f64;
    bool indirect = false;
    bool open = false;
  };

  shoal::Plan plan_;
  shoal::Type type_;
  std::array<Pointee, std::size(shoal::operand_fields)> pointees_;
};
