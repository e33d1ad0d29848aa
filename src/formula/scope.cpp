// Translates each node of a formula's syntax tree.
#include "formula/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "base/text.hpp"
#include "formula/functions.hpp"
#include "formula/tokens.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formula {
namespace {

Value require_vector(Value value) {
  if (value.size() == 0) throw FormulaError("only a vector has elements, and this is one number");
  return value;
}

Value element_of(const Value& vector, int index) {
  const int size = vector.size();
  if (index < -size || index >= size) {
    throw FormulaError(
        fmt::format("there is no element {}: they run from 0 to {}", index, size - 1));
  }
  return Value::number(vector.element(index < 0 ? index + size : index));
}

// Works like a slice in Python.
Value slice_of(const Value& vector, const SyntaxNode& node, const std::vector<Value>& earlier) {
  const int size = vector.size();
  const int step = node.parts[3] == kOmitted ? 1 : whole_number(earlier[node.parts[3]]);
  if (step == 0) throw FormulaError("a slice's step cannot be 0");
  const int lowest = step > 0 ? 0 : -1;
  const auto end_point = [&](int part, bool at_top) {
    if (part == kOmitted) return at_top ? lowest + size : lowest;
    const int index = whole_number(earlier[part]);
    return std::clamp(index < 0 ? index + size : index, lowest, lowest + size);
  };
  const int first = end_point(node.parts[1], step < 0);
  const int span = (end_point(node.parts[2], step > 0) - first) * (step > 0 ? 1 : -1);
  if (span <= 0) throw FormulaError("this slice is empty");
  return vector.slice(first, step, (span - 1) / std::abs(step) + 1);
}

Value list_of(std::span<const Value> parts) {
  std::vector<Expr> elements;
  for (const Value& part : parts) {
    part.graph().spend(part.size());
    for (int i = 0; i < std::max(part.size(), 1); ++i) elements.push_back(part.element(i));
  }
  return Value::list(std::move(elements));
}

}  // namespace

Expr Scope::number(const Formula& formula) {
  const std::vector<SyntaxNode> nodes = parse(formula);
  const Value result = translate(formula, nodes).back();
  if (result.size() > 1) {
    refuse(formula, nodes.back().place,
           fmt::format("it gives {} numbers, and one is needed; reduce them, as with sum()",
                       result.size()));
  }
  return result.element(0);
}

std::vector<Condition> Scope::conditions(const Formula& formula) {
  const std::vector<SyntaxNode> nodes = parse(formula);
  if (nodes.back().kind == SyntaxNode::Kind::definition) {
    refuse(formula, formula.text.find('=', nodes.back().place), "to compare, write ==");
  }
  const std::vector<Value> values = translate(formula, nodes);
  std::vector<Condition> found;
  for (std::vector<const SyntaxNode*> open{&nodes.back()}; !open.empty();) {
    const SyntaxNode& node = *open.back();
    open.pop_back();
    const std::string_view symbol = node.kind == SyntaxNode::Kind::call ? node.text : "";
    if (symbol == "and") {
      open.insert(open.end(), {&nodes[node.parts[1]], &nodes[node.parts[0]]});
      continue;
    }
    if (symbol != "==" && !symbol.starts_with('<') && !symbol.starts_with('>')) {
      refuse(formula, node.place, "a constraint compares two sides with <=, >=, <, > or ==");
    }
    std::array sides{values[node.parts[0]], values[node.parts[1]]};
    if (symbol.starts_with('>')) std::swap(sides[0], sides[1]);
    Condition::Kind kind = symbol.size() == 1 ? Condition::Kind::below : Condition::Kind::at_most;
    if (symbol == "==") kind = Condition::Kind::equal;
    for (const Expr piece : call("-", sides).pieces()) found.push_back({piece, kind});
  }
  return found;
}

std::vector<Value> Scope::translate(const Formula& formula, const std::vector<SyntaxNode>& nodes) {
  std::vector<Value> values;
  for (const SyntaxNode& node : nodes) {
    try {
      values.push_back(meaning(node, values));
    } catch (const FormulaError& error) {
      refuse(formula, node.place, error.what());
    } catch (const TooLarge&) {
      refuse_size(formula);
    }
  }
  return values;
}

Value Scope::meaning(const SyntaxNode& node, const std::vector<Value>& earlier) {
  std::vector<Value> parts;
  for (const int part : node.parts) {
    if (part != kOmitted) parts.push_back(earlier[part]);
  }
  switch (node.kind) {
    case SyntaxNode::Kind::number:
      return Value::number(graph_.constant(node.value));
    case SyntaxNode::Kind::name:
      return named(node.text);
    case SyntaxNode::Kind::call:
      if (names_.contains(node.text) && !is_function(node.text)) {
        throw FormulaError(
            fmt::format("'{0}' is no function; to multiply, write {0}*(...)", excerpt(node.text)));
      }
      return call(node.text, parts);
    case SyntaxNode::Kind::list:
      return list_of(parts);
    case SyntaxNode::Kind::element:
      return element_of(require_vector(parts[0]), whole_number(parts[1]));
    case SyntaxNode::Kind::slice:
      return slice_of(require_vector(parts[0]), node, earlier);
    default:
      if (!names_.emplace(node.text, parts[0]).second) {
        throw FormulaError(fmt::format("'{}' already has a meaning", excerpt(node.text)));
      }
      return parts[0];
  }
}

Value Scope::named(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  const bool is_pi = name == "pi" || name == "π";
  // A column `E` must not take the place of Euler's number.
  const bool is_constant = (is_pi || name == "e") && std::ranges::count(external_.names, name) == 0;
  if (is_constant) return Value::number(graph_.constant(is_pi ? kPi : std::numbers::e));
  if (const auto found = external_.find ? external_.find(name) : std::nullopt) {
    return Value::number(*found);
  }
  if (is_function(name)) throw FormulaError(fmt::format("{0} is a function, as in {0}(x)", name));
  std::vector<std::string_view> names(external_.names.begin(), external_.names.end());
  for (const auto& entry : names_) names.emplace_back(entry.first);
  names.emplace_back("pi");
  throw FormulaError(fmt::format("unknown name '{}'; {}", excerpt(name), suggest(name, names)));
}

void refuse_size(const Formula& formula) {
  throw InputError(fmt::format("{}: written out, it takes more than the limit of {} operations",
                               formula.origin, Graph::kMostOperations));
}

double constant_value(const Formula& formula) {
  Graph graph;
  return Scope(graph).number(formula).node().value;
}

}  // namespace swarmfit::formula
