// What a part of a formula stands for: a number or a vector of them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::formula {

// An error in a formula. The caller catches it, and adds the place in the text.
struct FormulaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A vector is either one node that computes every element, or a list with a node for each. A fit's
// column counts as a number, since the formula sees one point of it at a time.
class Value {
 public:
  Value() = default;
  static Value number(Expr x) { return {0, x}; }
  static Value vector(Expr elements) { return {elements.length(), elements}; }
  static Value list(std::vector<Expr> elements);

  // 0 for a number.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Graph& graph() const { return *(items_ ? items_->front() : whole_).graph; }
  // Empty for a list.
  [[nodiscard]] Expr whole() const { return whole_; }
  // A number gives itself for any `i`.
  [[nodiscard]] Expr element(int i) const;
  [[nodiscard]] Value slice(int first, int step, int count) const;
  [[nodiscard]] Expr reduce(Op reduction) const;
  // The fewest nodes that hold all its elements, in order.
  [[nodiscard]] std::vector<Expr> pieces() const;

  using Rule = std::function<Expr(std::span<const Expr>)>;
  // Element by element. Throws FormulaError if vectors differ in size.
  static Value map(std::span<const Value> arguments, const Rule& rule);

 private:
  Value(int size, Expr whole) : size_(size), whole_(whole) {}

  [[nodiscard]] bool has_variable_items() const;
  [[nodiscard]] Expr as_node() const;

  int size_ = 0;
  Expr whole_;
  std::shared_ptr<const std::vector<Expr>> items_;
};

// Throws FormulaError unless it is a whole number that no parameter or column changes.
int whole_number(const Value& value);

}  // namespace swarmfit::formula
