// From a reply's outputs to a cost and constraints, by the job's formulas.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/minimize/black_box/domain.hpp"
#include "problem/objective.hpp"

namespace swarmfit::black_box {

class Scoring {
 public:
  // Throws InputError.
  Scoring(const Statement& stated, const Domain& domain);

  // The outputs seen so far. Their numbers follow each other in this order.
  [[nodiscard]] const std::vector<OutputShape>& outputs() const { return outputs_; }
  void add_output(OutputShape shape);
  [[nodiscard]] double sign() const { return stated_.problem.maximize ? -1 : 1; }

  // Lists a reply's outputs in `numbers`, and takes the cost from them if no formula does. Returns
  // what is wrong with the reply, or nothing.
  std::string read(Reply& reply, std::vector<double>& numbers);
  // Whether all that the formulas need has been seen.
  [[nodiscard]] bool has_all_outputs() const;
  // `cost` counts only if there is no formula. The trial has no point. Throws InputError if the
  // formulas do not suit the outputs' shapes.
  Trial score(std::span<const double> values, double cost, std::span<const double> numbers);
  // For a trial that is infeasible.
  [[nodiscard]] std::string explain(const Trial& trial) const;
  [[nodiscard]] bool is_within_tolerance(const Trial& trial) const;
  // Sets the violation that the searches go by. It learns from each trial, so their order counts.
  void weigh(Trial& trial);

  void serialize(auto& archive) { archive(sizes_); }

 private:
  // The index of an output, or their count.
  [[nodiscard]] std::size_t find(std::string_view name) const;
  void find_needed();
  void compile();

  const Statement& stated_;
  const Domain& domain_;
  std::vector<std::string> needed_;
  std::vector<OutputShape> outputs_;
  std::vector<std::size_t> offsets_;
  std::size_t width_ = 0;

  std::optional<formula::Program> program_;
  std::vector<Objective::Constraint> constraints_;
  std::vector<std::size_t>
      lines_;                  // for each of a trial's constraints, the formula that it is from
  std::vector<double> sizes_;  // and the largest that it has been
};

}  // namespace swarmfit::black_box
