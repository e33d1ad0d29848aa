// What a part of a formula stands for: a real value, or a complex one as two of them. So the graph
// and the back ends know only real numbers.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "formula/value.hpp"

namespace swarmfit::formula {

struct Operand {
  Operand() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a real value is an operand
  Operand(Value re, std::optional<Value> im = {}) : re(std::move(re)), im(std::move(im)) {}

  // Throws FormulaError if it is complex, which `what` cannot be.
  [[nodiscard]] const Value& real(std::string_view what) const;
  // Zeros of its shape if it is real.
  [[nodiscard]] Value imaginary() const;

  // For a function that is linear, such as one that picks elements.
  [[nodiscard]] Operand map(const auto& linear) const {
    return {linear(re), im ? std::optional(linear(*im)) : std::nullopt};
  }

  Value re;
  std::optional<Value> im;  // of the same shape
};

// The same for a function that is linear in all its arguments together.
Operand map_all(std::span<const Operand> operands, const auto& linear) {
  std::vector<Value> parts;
  bool is_complex = false;
  for (const Operand& operand : operands) {
    parts.push_back(operand.re);
    is_complex = is_complex || operand.im;
  }
  Value re = linear(parts);
  if (!is_complex) return re;
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = operands[i].imaginary();
  return {std::move(re), linear(parts)};
}

[[noreturn]] void refuse_complex(std::string_view function);

// `call` and `call_along` of functions.hpp, for operands. Both throw FormulaError.
Operand call_on_operands(std::string_view name, std::span<const Operand> arguments,
                         std::span<const std::string_view> other_names = {});
Operand call_along_operands(std::string_view name, std::span<const Operand> arguments);

}  // namespace swarmfit::formula
