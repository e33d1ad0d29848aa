// Resolves the names in a formula, and translates it into a graph.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/problem.hpp"
#include "formula/syntax.hpp"
#include "formula/value.hpp"

namespace swarmfit::formula {

// A constraint: each element of `value` must be at most 0, below 0, or equal to 0.
struct Condition {
  enum class Kind : std::uint8_t { at_most, below, equal };

  Expr value;
  Kind kind;
};

// Resolves the names that are neither parameters nor named values. A fit uses it for its columns.
struct ExternalNames {
  std::function<std::optional<Expr>(std::string_view)> find;
  std::vector<std::string> names;
};

// A value that one formula names can be used by later ones. Every member may throw InputError.
class Scope {
 public:
  explicit Scope(Graph& graph, ExternalNames external = {})
      : graph_(graph), external_(std::move(external)) {}

  void define(const std::string& name, const Value& value) { names_[name] = value; }

  Expr number(const Formula& formula);
  std::vector<Condition> conditions(const Formula& formula);

 private:
  std::vector<Value> translate(const Formula& formula, const std::vector<SyntaxNode>& nodes);
  Value meaning(const SyntaxNode& node, const std::vector<Value>& earlier);
  Value named(std::string_view name);

  Graph& graph_;
  ExternalNames external_;
  std::map<std::string, Value, std::less<>> names_;
};

// Throws the InputError for a formula that made its graph TooLarge.
[[noreturn]] void refuse_size(const Formula& formula);

}  // namespace swarmfit::formula
