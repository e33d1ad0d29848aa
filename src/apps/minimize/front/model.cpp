#include "apps/minimize/front/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/minimize/dimension_kind.hpp"
#include "apps/minimize/merit.hpp"
#include "apps/minimize/pieces.hpp"

namespace swarmfit::front {
namespace {

using formula::Expr;

// An aim's cost changes by about 1 across the front, and a constraint by its scale across the whole
// box. A front is mostly far smaller than that, so its penalties start this much stiffer.
constexpr double kStiffness = 300;

Table status_column() {
  Table table;
  table.add_texts("status");
  return table;
}

// The columns are the aim's size, and then a centre and a slope for each objective.
Expr cost_of_aim(std::span<const Expr> objectives) {
  formula::Graph& graph = *objectives[0].graph;
  int column = MeritForm::kColumns;
  const Expr size = graph.load(Op::row, column++);
  Expr sum = graph.constant(0);
  for (const Expr objective : objectives) {
    const Expr lag = objective - graph.load(Op::row, column++);
    sum = sum + pareto::part_of_aim(lag * graph.load(Op::row, column++));
  }
  return size * sum;
}

double miss_of(const Objective::Constraint& constraint, double value) {
  return constraint.is_equality ? std::abs(value) : value;
}

}  // namespace

Model::Model(const formula::FormulaProblem& stated)
    : space_(stated.parameters, status_column()),
      axes_(space_.axes()),
      objectives_(stated.objectives.size()),
      tolerance_(stated.tolerance),
      lines_(stated.constraints) {
  // A descent needs a dimension, even if every parameter is fixed.
  if (axes_.empty()) axes_.push_back({{0, 0}, 0});
  formula::Graph graph;
  formula::Scope scope(graph);
  values_.emplace(minimization::program_of(space_.define(graph, scope), graph));
  scope.define(stated.data);
  std::vector<Expr> pieces = minimization::translate_front(stated, scope, constraints_);
  pieces_.emplace(minimization::program_of(pieces, graph));

  const Expr cost = cost_of_aim(std::span(pieces).first(objectives_));
  pieces.erase(pieces.begin() + 1, pieces.begin() + std::ssize(stated.objectives));
  pieces[0] = cost;
  std::vector<std::vector<double>> samples;
  for (Uint32 k = 0; k < minimization::kSamplePoints && !constraints_.empty(); ++k) {
    const std::vector<double> all = pieces_at(minimization::sample_point(axes_, k));
    samples.emplace_back(all.end() - std::ssize(constraints_), all.end());
  }
  minimization::set_scales(pieces, samples, constraints_);
  merit_ =
      minimization::merit_for_rows(std::move(pieces), constraints_, axes_,
                                   static_cast<int>(1 + 2 * objectives_), kStiffness, tolerance_);
}

void Model::write_columns(const pareto::Aim& aim, double* columns) const {
  *columns++ = aim.size;
  for (std::size_t i = 0; i < objectives_; ++i) {
    *columns++ = aim.centre[i];
    *columns++ = aim.slope[i];
  }
}

Box Model::box() const {
  Box box;
  for (const Axis& axis : axes_) box.push_back({axis});
  for (const formula::Element& element : space_.elements()) {
    if (element.axis >= 0)
      box[element.axis].kind = minimization::kind_of(space_.parameter(element));
  }
  return box;
}

Point Model::start() const {
  Point x;
  for (const Dimension& range : box()) {
    const double guess = axes_[x.size()].start;
    x.push_back(is_number(guess) ? guess : range.at(0.5));
  }
  return x;
}

std::vector<double> Model::pieces_at(const Point& x) const {
  std::vector<double> all(objectives_ + constraints_.size());
  pieces_.value().run({x.data()}, all.data());
  return all;
}

// The tolerance is for accepting a result. A constraint whose terms are small gets less room.
Trial Model::trial_at(Point x) const {
  Trial trial;
  std::vector<double> all = pieces_at(x);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(std::span(all).first(objectives_), is_finite)) return trial;
  double violation = 0;
  for (std::size_t j = 0; j < constraints_.size(); ++j) {
    const double miss = miss_of(constraints_[j], all[objectives_ + j]);
    const double scale = constraints_[j].scale;
    if (!(miss <= tolerance_ * std::min(scale, 1.0))) violation += miss / scale;
  }
  if (!std::isfinite(violation)) return trial;
  all.resize(objectives_);
  return {{std::move(x), all[0], violation}, {}, std::move(all)};
}

std::string Model::explain_violation(const Point& x) const {
  const std::vector<double> all = pieces_at(x);
  std::string text;
  double worst = tolerance_;
  for (std::size_t j = 0; j < constraints_.size(); ++j) {
    const double miss = miss_of(constraints_[j], all[objectives_ + j]);
    if (miss <= worst) continue;
    worst = miss;
    text = violation_message(lines_[constraints_[j].origin].origin, miss, tolerance_);
  }
  return text;
}

Table Model::values_of(std::span<const Trial> points) const {
  Table table(points.size());
  for (const formula::Element& element : space_.elements()) table.add_numbers(space_.name(element));
  const std::vector<std::span<double>> columns = table.number_columns();
  for (std::size_t row = 0; row < points.size(); ++row) {
    if (points[row].x.empty()) continue;
    std::vector<double> values(columns.size());
    formula::interpret<double>(values_.value(), {points[row].x.data()}, values.data());
    for (std::size_t i = 0; i < values.size(); ++i) columns[i][row] = values[i];
  }
  return table;
}

bool Model::is_at_bound(const Table& values, std::size_t row) const {
  for (std::size_t i = 0; i < space_.elements().size(); ++i) {
    const double value = values.columns()[i].numbers[row];
    if (space_.edges(space_.elements()[i]).are_reached_by(value)) return true;
  }
  return false;
}

}  // namespace swarmfit::front
