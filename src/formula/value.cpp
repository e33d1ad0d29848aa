// Operations on values. A vector stays one node wherever it can.
#include "formula/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::formula {

Value Value::list(std::vector<Expr> elements) {
  Value value(static_cast<int>(elements.size()), {});
  value.items_ = std::make_shared<const std::vector<Expr>>(std::move(elements));
  value.graph().spend(value.size_);
  return value;
}

Expr Value::element(int i) const {
  if (items_) return (*items_)[i];
  return size_ == 0 ? whole_ : graph().slice(whole_, i, 1, 0);
}

Value Value::slice(int first, int step, int count) const {
  if (!items_) return vector(graph().slice(whole_, first, count > 1 ? step : 1, count));
  std::vector<Expr> elements(count);
  for (int i = 0; i < count; ++i) elements[i] = element(first + i * step);
  return list(std::move(elements));
}

Expr Value::reduce(Op reduction) const {
  if (!items_) return size_ == 0 ? whole_ : graph().reduce(reduction, whole_, size_);
  Expr result = element(0);
  for (int i = 1; i < size_; ++i) result = apply(step_of(reduction), result, element(i));
  return result;
}

std::vector<Expr> Value::pieces() const { return items_ ? *items_ : std::vector{whole_}; }

bool Value::has_variable_items() const {
  return items_ && !std::ranges::all_of(*items_, &Expr::is_constant);
}

Expr Value::as_node() const {
  if (!items_) return whole_;
  std::vector<double> numbers(size_);
  std::ranges::transform(*items_, numbers.begin(), [](Expr item) { return item.node().value; });
  return graph().list(numbers);
}

Value Value::map(std::span<const Value> arguments, const Rule& rule) {
  int size = 0;
  bool has_vector_node = false;
  for (const Value& argument : arguments) {
    if (size > 0 && argument.size_ > 0 && argument.size_ != size) {
      throw FormulaError(
          fmt::format("these vectors differ in size: {} and {}", size, argument.size_));
    }
    size = std::max(size, argument.size_);
    has_vector_node = has_vector_node || (argument.size_ > 0 && !argument.items_);
  }

  std::vector<Expr> operands(arguments.size());
  if (size == 0 ||
      (has_vector_node && std::ranges::none_of(arguments, &Value::has_variable_items))) {
    std::ranges::transform(arguments, operands.begin(), &Value::as_node);
    return size == 0 ? number(rule(operands)) : vector(rule(operands));
  }
  std::vector<Expr> elements(size);
  for (int i = 0; i < size; ++i) {
    std::ranges::transform(arguments, operands.begin(),
                           [&](const Value& argument) { return argument.element(i); });
    elements[i] = rule(operands);
  }
  return list(std::move(elements));
}

int whole_number(const Value& value) {
  if (value.size() > 0 || !value.whole().is_constant()) {
    throw FormulaError("expected one whole number that no parameter or column changes");
  }
  const double number = value.whole().node().value;
  if (!(std::abs(number) <= 1e9) || number != std::floor(number)) {
    throw FormulaError(fmt::format("expected a whole number up to 1e9, and not {}", number));
  }
  return static_cast<int>(number);
}

}  // namespace swarmfit::formula
