// A real value in a formula: a number, a vector or a matrix.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formula/graph.hpp"
#include "formula/shape.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::formula {

// Inside a loop, a vector this short gets a node for each element. A point in space then costs no
// more than three numbers do.
inline constexpr int kMostUnrolled = 4;

// Constants may be compiled into a kernel. Data stay in its table, so that they can change.
enum class Source : std::uint8_t { constants, data };

// A value is held in one of three forms:
// - one node that computes all its elements, or a scalar node if they are all the same;
// - *items*, which are a node for each element of a vector, that runs over the loop's passes;
// - *known* numbers, which no parameter changes. They enter the graph only when a node needs them.
// A fit's column counts as a number, since the formula sees one point of it at a time.
class Value {
 public:
  Value() = default;
  Value(Expr node, Shape shape) : graph_(node.graph), shape_(std::move(shape)), node_(node) {}
  static Value number(Expr x) { return {x, {}}; }
  static Value list(std::vector<Expr> items, Loop loop = {});
  static Value known(Graph& graph, std::vector<double> numbers, Shape shape,
                     Source source = Source::constants);

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int rank() const { return shape_.rank; }
  [[nodiscard]] bool has_items() const { return parts_ && !parts_->items.empty(); }
  [[nodiscard]] bool is_known() const { return parts_ && parts_->items.empty(); }
  [[nodiscard]] Source source() const { return parts_ ? parts_->source : Source::constants; }
  // Whether it is known, or made of constant nodes.
  [[nodiscard]] bool has_numbers() const;
  // All its elements, if it `has_numbers`.
  [[nodiscard]] std::vector<double> numbers() const;

  // All its elements as one node.
  [[nodiscard]] Expr node() const;
  // Element i of every pass. A number gives itself for any `i`.
  [[nodiscard]] Expr element(int i) const;
  // The fewest nodes that hold all its elements.
  [[nodiscard]] std::vector<Expr> pieces() const;
  // The elements at these positions as one node, and as a value.
  [[nodiscard]] Expr gather(std::span<const int> positions) const;
  [[nodiscard]] Value take(std::span<const int> positions, const Shape& shape) const;
  // The same elements in the same order.
  [[nodiscard]] Value reshaped(const Shape& shape) const;
  // As it is seen from a loop inside its own.
  [[nodiscard]] Value inside(const Loop& inner) const;
  // A vector outside loops, as items.
  [[nodiscard]] Value written_out() const;

  // If its elements are sure to be whole numbers, the range that they lie in.
  [[nodiscard]] std::optional<Range> whole_range() const;
  // Promises whole numbers, in one range for all elements or one for each.
  [[nodiscard]] Value whole_within(std::vector<Range> ranges) const;

 private:
  struct Parts {
    std::vector<Expr> items;
    std::vector<double> numbers;
    Source source = Source::constants;
    mutable Expr node{};  // made on first use
  };

  [[nodiscard]] std::optional<Value> take_items(std::span<const int> positions,
                                                const Shape& shape) const;

  Graph* graph_ = nullptr;
  Shape shape_;
  Expr node_;
  std::shared_ptr<const Parts> parts_;
  std::shared_ptr<const std::vector<Range>> whole_ranges_;
};

// Where each element comes from, when `from` is repeated to fill `to` as in NumPy's broadcasting.
std::vector<int> broadcast_positions(const Shape& from, const Shape& to);

// Its value in each pass. Throws FormulaError unless it is a whole number that no parameter or
// column changes.
std::vector<int> whole_numbers(const Value& value, const Loop& loop);

}  // namespace swarmfit::formula
