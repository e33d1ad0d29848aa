// Calls, and the functions that a formula defines. A call translates the function's body anew.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formula/functions.hpp"
#include "formula/scope.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {

const Scope::Function* Scope::find_function(std::string_view name) const {
  const auto found = function_numbers_.find(name);
  const bool is_seen = found != function_numbers_.end() && found->second < context_.functions;
  return is_seen ? &functions_[found->second] : nullptr;
}

void Scope::define_function(const SyntaxNode& definition) {
  require_unused(definition.text);
  check_calls(definition.body(), definition.text);
  function_numbers_[definition.text] = functions_.size();
  functions_.push_back({context_.formula, &definition});
}

void Scope::check_calls(const Block& body, std::string_view name) {
  for (const SyntaxNode& node : body) {
    for (const Block& block : node.blocks) check_calls(block, name);
    if (node.kind != SyntaxNode::Kind::call) continue;
    if (node.text == name) {
      refuse(*context_.formula, node.place,
             fmt::format("{} calls itself, and a function cannot be recursive", excerpt(name)));
    }
    if (is_function(node.text) || find_function(node.text) != nullptr) continue;
    const bool comes_later =
        std::ranges::any_of(parsed_.back().nodes, [&](const SyntaxNode& other) {
          return other.kind == SyntaxNode::Kind::function && other.text == node.text;
        });
    if (comes_later) {
      refuse(*context_.formula, node.place,
             fmt::format("{} is defined later; a function may call only earlier ones, so that none "
                         "is recursive",
                         excerpt(node.text)));
    }
    // No function has this name, and trying the call gives the usual advice.
    at(node, [&] { called(node, {}); });
  }
}

Operand Scope::called(const SyntaxNode& node, std::span<const Operand> arguments) {
  const Function* const function = find_function(node.text);
  if (function == nullptr) {
    const bool is_state = equations_.contains(node.text);
    if (is_state && (external_.state_at || !is_function(node.text)))
      return state_at(node.text, arguments);
    if (!is_function(node.text) && find_value(node.text) != nullptr) {
      throw FormulaError(
          fmt::format("'{0}' is no function; to multiply, write {0}*(...)", excerpt(node.text)));
    }
    if (node.has_axis) return call_along_operands(node.text, arguments);
    if (const auto given = external_.call ? external_.call(node.text, arguments) : std::nullopt) {
      return Value::number(*given);
    }
    std::vector<std::string_view> own_names;
    if (!is_function(node.text)) {
      for (const auto& entry : function_numbers_) own_names.push_back(entry.first);
    }
    return call_on_operands(node.text, arguments, own_names);
  }

  const std::vector<std::string_view>& names = function->definition->names;
  if (node.has_axis) throw FormulaError(fmt::format("{} takes no axis", excerpt(node.text)));
  if (arguments.size() != names.size()) {
    throw FormulaError(fmt::format("{} takes {} argument{}, and has {}", excerpt(node.text),
                                   names.size(), names.size() == 1 ? "" : "s", arguments.size()));
  }
  if (context_.depth >= kMostDepth) {
    throw FormulaError(fmt::format("calls and loops are nested deeper than {} levels", kMostDepth));
  }
  const Context caller = std::exchange(
      context_, {function->formula, context_.loop, locals_.size(),
                 static_cast<std::size_t>(function - functions_.data()), context_.depth + 1});
  for (std::size_t i = 0; i < names.size(); ++i) locals_.push_back({names[i], arguments[i], false});
  Operand result = result_of(function->definition->body());
  locals_.resize(context_.first_local);
  context_ = caller;
  return result;
}

}  // namespace swarmfit::formula
