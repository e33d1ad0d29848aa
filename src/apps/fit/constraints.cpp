#include "apps/fit/constraints.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace swarmfit::fit {
namespace {

formula::Program compile_conditions(const Model& model, std::vector<bool>& are_equalities) {
  formula::Graph graph;
  const auto unused = [&](int k) { return graph.load(Op::shared, k, 1); };
  const Reads reads{.coordinate = [&](int i) { return graph.load(Op::coordinate, i); },
                    .variable = unused,
                    .constant = [&](int slot) { return graph.load(Op::row, slot); },
                    .function_line = unused};
  std::vector<formula::Expr> values;
  for (const auto& [value, kind] : model.write(graph, reads).conditions) {
    values.push_back(value);
    are_equalities.push_back(kind == formula::Condition::Kind::equal);
  }
  return with_gradients(graph, values, model.size());
}

}  // namespace

Constraints::Constraints(const Model& model)
    : size_(model.size()),
      tolerance_(model.options().allowed_violation()),
      program_(compile_conditions(model, are_equalities_)) {}

std::vector<Wall> Constraints::at(const double* x, std::span<const double> constants) const {
  std::vector<double> rows(are_equalities_.size() * (size_ + 1));
  formula::interpret<double>(program_, {x, nullptr, constants.data()}, rows.data());
  std::vector<Wall> constraints(are_equalities_.size());
  for (std::size_t j = 0; j < constraints.size(); ++j) {
    const auto row = std::span(rows).subspan(j * (size_ + 1), size_ + 1);
    constraints[j] = {{row.begin(), row.end()}, are_equalities_[j]};
  }
  return constraints;
}

bool Constraints::are_met(std::span<const Wall> constraints) const {
  return std::ranges::all_of(constraints, [&](const Wall& wall) {
    return (wall.is_equality ? std::abs(wall.row.back()) : wall.row.back()) <= tolerance_;
  });
}

void Multipliers::renew(std::span<const Wall> constraints, const Triangle& data,
                        std::span<const Bounds> bounds, double stiffness) {
  const int size = data.size();
  // A coordinate that the data say nothing of counts as if its whole range changed the cost a
  // little.
  constexpr double kLeastShare = 1e-3;
  const double cost = data.product(size, size);
  const double little = cost > 0 ? kLeastShare * cost : 1;
  weights_.resize(constraints.size());
  multipliers_.resize(constraints.size());
  for (std::size_t j = 0; j < constraints.size(); ++j) {
    const auto& [row, is_equality] = constraints[j];
    multipliers_[j] += square(weights_[j]) * row.back();
    if (!is_equality) multipliers_[j] = std::max(multipliers_[j], 0.0);
    double yield = 0;
    for (int i = 0; i < size; ++i) {
      if (bounds[i].discrete) continue;
      yield += square(row[i]) / std::max(data.product(i, i), little / square(bounds[i].width()));
    }
    weights_[j] = std::sqrt(stiffness / (std::isnormal(yield) ? yield : 1 / little));
  }
}

std::vector<Wall> Multipliers::walls(std::span<const Wall> constraints) const {
  std::vector<Wall> walls(constraints.data(), constraints.data() + weights_.size());
  for (std::size_t j = 0; j < walls.size(); ++j) {
    for (double& entry : walls[j].row) entry *= weights_[j];
    walls[j].row.back() += multipliers_[j] / weights_[j];
  }
  return walls;
}

int generic_rank(const formula::Graph& graph, std::span<const formula::Expr> equalities,
                 std::span<const Bounds> bounds, std::span<const int> coordinates,
                 std::size_t constants) {
  constexpr double kDependent = 1e-20;  // the share of a gradient's square that rounding may leave
  if (equalities.empty()) return 0;
  const auto arbitrary = [](std::size_t i) {
    return std::fmod(static_cast<double>(i + 1) * std::numbers::phi, 1);
  };
  const std::size_t size = bounds.size();
  std::vector<double> inputs(size + constants);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = i < size ? bounds[i].lower + arbitrary(i) * bounds[i].width() : arbitrary(i);
  }
  std::vector<double> rows(equalities.size() * (size + 1));
  formula::interpret<double>(with_gradients(graph, equalities, static_cast<int>(size)),
                             {inputs.data(), inputs.data() + size}, rows.data());

  // Gram-Schmidt. A gradient that is not finite here counts as independent.
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<std::vector<double>> basis;
  std::size_t unseen = 0;
  for (std::size_t first = 0; first < rows.size(); first += size + 1) {
    std::vector<double> row(coordinates.size());
    std::ranges::transform(coordinates, row.begin(),
                           [&](int i) { return rows[first + i] * bounds[i].width(); });
    const double whole = dot(row, row);
    for (const std::vector<double>& known : basis) {
      const double along = dot(row, known) / dot(known, known);
      for (std::size_t i = 0; i < row.size(); ++i) row[i] -= along * known[i];
    }
    if (!std::isfinite(whole)) ++unseen;
    if (dot(row, row) > kDependent * whole) basis.push_back(std::move(row));
  }
  return static_cast<int>(std::min(basis.size() + unseen, coordinates.size()));
}

double penalty_of(std::span<const Wall> walls) {
  double penalty = 0;
  for (const Wall& wall : walls) {
    if (wall.is_active() || std::isnan(wall.row.back())) penalty += square(wall.row.back());
  }
  return penalty;
}

}  // namespace swarmfit::fit
