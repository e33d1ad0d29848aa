// Resolves the names in a formula, and translates it into a graph.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/indexing.hpp"
#include "formula/operand.hpp"
#include "formula/problem.hpp"
#include "formula/states.hpp"
#include "formula/syntax.hpp"

namespace swarmfit::formula {

// A constraint: each element of `value` must be at most 0, below 0, or equal to 0.
struct Condition {
  enum class Kind : std::uint8_t { at_most, below, equal };

  Expr value;
  Kind kind;
};

// A state's differential equation. `initial` is empty if the formula gives none.
struct Equation {
  Expr state;
  Expr rate;
  Expr initial;
};

// Resolves the names that are neither parameters nor named values. A fit uses it for its columns.
struct ExternalNames {
  std::function<std::optional<Expr>(std::string_view)> find;
  std::vector<std::string> names;
  AcceptsIndex accepts_index = nullptr;
  // It sees each call of a function that is not the formula's own, and may give the result.
  std::function<std::optional<Expr>(std::string_view, std::span<const Operand>)> call = nullptr;
  // For a minimum. It may throw FormulaError.
  std::function<Expr(std::string_view state, double time)> state_at = nullptr;
};

// A value or a function that one formula names can be used by later ones. Every member may throw
// InputError.
class Scope {
 public:
  explicit Scope(Graph& graph) : graph_(graph) {}
  // For a fit. Its graph has one loop, over the points, so all other loops are written out.
  Scope(Graph& graph, ExternalNames columns)
      : graph_(graph), external_(std::move(columns)), writes_out_(true) {}

  // For a table of problems, whose columns are numbers or vectors. Loops stay loops.
  void offer(ExternalNames columns) { external_ = std::move(columns); }
  void define(const std::string& name, const Value& value) { names_[name] = value; }
  // Call it after the parameters are defined, since data may not share a name with one.
  void define(const std::vector<Data>& data);

  // Only then may a formula have their equations.
  void define_states(const States& states, std::span<const Expr> values);
  [[nodiscard]] const Equation& equation_of(const std::string& state) const {
    return equations_.at(state);
  }

  [[nodiscard]] bool defines(std::string_view name) const { return names_.contains(name); }

  // For a formula that has no result.
  void add_definitions(const Formula& formula);
  Expr number(const Formula& formula) { return numbers(formula, 1).front(); }
  // For a fit with so many observables.
  std::vector<Expr> numbers(const Formula& formula, int count);
  std::vector<Condition> conditions(const Formula& formula);

 private:
  // Listing this many elements counts as one operation, since it takes about as long.
  static constexpr int kElementsPerOperation = 64;

  // The syntax points into the text, and a function's body is used after its formula is gone.
  struct Parsed {
    Formula formula;
    Block nodes;
  };
  struct Function {
    const Formula* formula;
    const SyntaxNode* definition;
  };
  // An argument of a function, or a loop's variable.
  struct Local {
    std::string_view name;
    Operand value;
    bool is_loop_variable;
  };
  // Where the translation is.
  struct Context {
    const Formula* formula = nullptr;
    Loop loop;
    std::size_t first_local = 0;       // a function does not see those of its caller
    std::size_t functions = SIZE_MAX;  // nor the functions that come after it
    int depth = 0;
  };

  const Block& begin(const Formula& formula);
  std::vector<Operand> translate(std::span<const SyntaxNode> nodes);
  Operand result_of(const Block& block) { return here(translate(block).back()); }
  // Gives errors of the action the node's place.
  void at(const SyntaxNode& node, const std::function<void()>& action);
  Operand meaning(const SyntaxNode& node, std::span<const SyntaxNode> nodes,
                  const std::vector<Operand>& earlier);
  Operand named(std::string_view name);
  [[nodiscard]] const Operand* find_value(std::string_view name) const;
  [[nodiscard]] Operand here(const Operand& operand) const;
  void require_unused(std::string_view name) const;
  void add_conditions(const Block& nodes, std::vector<Condition>& found);

  // In own_functions.cpp.
  [[nodiscard]] const Function* find_function(std::string_view name) const;
  void define_function(const SyntaxNode& definition);
  void check_calls(const Block& body, std::string_view name);
  Operand called(const SyntaxNode& node, std::span<const Operand> arguments);

  // In states.cpp.
  void add_equation(const SyntaxNode& node, const Operand& value);
  Operand state_at(std::string_view name, std::span<const Operand> arguments);

  // In loops.cpp.
  Operand loop_result(const SyntaxNode& loop);
  Value reduce_bodies(Op reduction, bool is_mean, std::span<const Value> bodies, const Loop& outer);
  void run_clauses(std::span<const Block> clauses, const std::function<void()>& body);
  void bind(const SyntaxNode& clause, const Operand& value);
  [[nodiscard]] std::string loop_variables_in(int pass) const;

  Graph& graph_;
  ExternalNames external_;
  bool writes_out_ = false;
  std::deque<Parsed> parsed_;
  std::map<std::string, Operand, std::less<>> names_;
  std::map<std::string, Equation, std::less<>> equations_;
  std::vector<Function> functions_;
  std::map<std::string_view, std::size_t> function_numbers_;
  std::vector<Local> locals_;
  Context context_;
};

// Throws the InputError for a formula that made its graph TooLarge.
[[noreturn]] void refuse_size(const Formula& formula);

}  // namespace swarmfit::formula
