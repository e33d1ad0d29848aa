// Gives a formula's names their meaning, and writes it into a graph.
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

// Its elements must be at most 0, below 0, or 0.
struct Condition {
  enum class Kind : std::uint8_t { at_most, below, equal };

  Expr value;
  Kind kind;
};

// The columns of a fit: asked about each name that is neither a parameter nor a named value.
struct Outside {
  std::function<std::optional<Expr>(std::string_view)> find;
  std::vector<std::string> names;
};

// Named values stay in it for later formulas. Everything throws InputError.
class Scope {
 public:
  explicit Scope(Graph& graph, Outside outside = {})
      : graph_(graph), outside_(std::move(outside)) {}

  void define(const std::string& name, const Value& value) { names_[name] = value; }

  Expr number(const Formula& formula);
  std::vector<Condition> conditions(const Formula& formula);

 private:
  std::vector<Value> translate(const Formula& formula, const std::vector<Phrase>& phrases);
  Value meaning(const Phrase& phrase, const std::vector<Value>& earlier);
  Value named(std::string_view name);

  Graph& graph_;
  Outside outside_;
  std::map<std::string, Value, std::less<>> names_;
};

// The message for a TooLarge.
[[noreturn]] void refuse_size(const Formula& formula);

}  // namespace swarmfit::formula
