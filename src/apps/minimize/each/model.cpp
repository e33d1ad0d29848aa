#include "apps/minimize/each/model.hpp"

#include <algorithm>
#include <cmath>

#include "apps/minimize/each/lowest_cost.hpp"
#include "apps/minimize/pieces.hpp"
#include "apps/minimize/results.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"

namespace swarmfit::each {
namespace {

using formula::Expr;

void require_own_names(const formula::FormulaProblem& stated, const TableReader& reader) {
  for (const TableColumn& column : reader.columns()) {
    const bool is_parameter =
        std::ranges::count(stated.parameters, column.name, &formula::Parameter::name) > 0;
    if (is_parameter || std::ranges::count(stated.data, column.name, &formula::Data::name) > 0) {
      refuse(reader.name(), "'{}' names both a column and {}; rename one", excerpt(column.name),
             is_parameter ? "a parameter" : "data");
    }
  }
}

// A distance is a cone at its minimum, which a descent reaches slowly. Its square has the same
// minima, and is smooth. Empty if the cost is no distance.
Expr square_of_distance(Expr cost) {
  // A maximum has turned the sign.
  const auto unless_negated = [](Expr x) -> Expr {
    if (x.node().op == Op::negate) return x.operand(0);
    if (x.node().op != Op::multiply) return {};
    for (const int side : {0, 1}) {
      const Expr factor = x.operand(side);
      if (factor.is_constant() && factor.node().value == -1) return x.operand(1 - side);
    }
    return {};
  };
  if (const Expr once = unless_negated(cost); once && unless_negated(once)) {
    cost = unless_negated(once);
  }
  if (cost.node().op == Op::abs) return cost.operand(0) * cost.operand(0);
  const bool is_root = cost.node().op == Op::sqrt && lowest_cost(cost.operand(0)) == 0;
  return is_root ? cost.operand(0) : Expr();
}

}  // namespace

Model::Model(const formula::FormulaProblem& stated, const TableReader& reader)
    : space_(stated.parameters, minimization::released_columns()),
      axes_(space_.axes()),
      origin_(reader.name()),
      sign_(stated.maximize ? -1 : 1) {
  require_own_names(stated, reader);
  for (const formula::Element& element : space_.elements()) names_.push_back(space_.name(element));

  formula::Scope scope(graph_);
  const std::vector<Expr> values = space_.define(graph_, scope);
  if (!std::ranges::all_of(values, [](Expr x) { return x.node().op == Op::coordinate; })) {
    values_.emplace(minimization::program_of(values, graph_));
  }
  // A descent needs a dimension, even if every parameter is fixed.
  if (axes_.empty()) axes_.push_back({{0, 0}, 0});
  scope.define(stated.data);

  formula::ExternalNames columns{[&](std::string_view name) { return column_named(name, reader); },
                                 {},
                                 [&](Expr index, int size) { return accepts_index(index, size); }};
  for (const TableColumn& column : reader.columns()) columns.names.push_back(column.name);
  scope.offer(std::move(columns));
  pieces_ = minimization::translate_pieces(stated, scope, constraints_);
  if (const Expr squared = square_of_distance(pieces_[0])) {
    pieces_[0] = squared;
    is_squared_ = true;
  }
}

std::optional<Expr> Model::column_named(std::string_view name, const TableReader& reader) {
  const std::vector<TableColumn>& columns = reader.columns();
  const auto column = std::ranges::find(columns, name, &TableColumn::name);
  if (column == columns.end()) return std::nullopt;
  const std::size_t number = column - columns.begin();
  const auto known = std::ranges::find(used_, number);
  if (known != used_.end()) return loads_[known - used_.begin()];
  if (std::ranges::count(columns, name, &TableColumn::name) > 1) {
    refuse(origin_, "two columns are named '{}'; rename one", excerpt(name));
  }
  used_.push_back(number);
  loads_.push_back(graph_.load(Op::row, MeritForm::kColumns + width_, column->size));
  width_ += std::max(column->size, 1);
  return loads_.back();
}

bool Model::accepts_index(Expr index, int size) {
  for (const formula::NodeId id : graph_.sources({&index.id, 1})) {
    if (graph_[id].op == Op::coordinate) return false;
  }
  const Expr whole = apply(Op::floor, confine(index, like(index, 0), like(index, size - 1)));
  const Expr wrong = minimization::total(1 - apply(Op::equal, index, whole));
  bad_indices_ = bad_indices_ ? bad_indices_ + wrong : wrong;
  return true;
}

double Model::searched_cost(double stated) const {
  return sign_ * stated * (is_squared_ ? std::abs(stated) : 1);
}

double Model::stated_cost(double searched) const {
  return sign_ * (is_squared_ ? std::sqrt(searched) : searched);
}

void Model::check_indices(ProblemTable& table, formats::BrokenRows& broken) const {
  if (!bad_indices_) return;
  const formula::Program program = minimization::program_of({&bad_indices_, 1}, graph_);
  std::vector<double> row(MeritForm::kColumns + table.width);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (table.is_bad[i] != 0) continue;
    std::ranges::copy(table.row(i), row.begin() + MeritForm::kColumns);
    double count = 0;
    formula::interpret<double>(program, {nullptr, nullptr, row.data()}, &count);
    if (count == 0) continue;
    table.is_bad[i] = 1;
    broken.report([&] {
      return fmt::format("{}: in the row with id {}, an index is no whole number within its vector",
                         origin_, excerpt(table.id(i)));
    });
  }
}

bool Model::read(std::span<const double> unit, std::span<double> values) const {
  const auto map_into = [&](std::span<double> x) {
    for (std::size_t d = 0; d < x.size(); ++d) {
      x[d] = std::min(axes_[d].lower + axes_[d].width() * unit[d], axes_[d].upper);
    }
  };
  if (values_) {
    std::vector<double> x(axes_.size());
    map_into(x);
    std::ranges::fill(values, 0);
    formula::interpret<double>(*values_, {x.data()}, values.data());
  } else {
    map_into(values);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (space_.edges(space_.elements()[i]).are_reached_by(values[i])) return true;
  }
  return false;
}

}  // namespace swarmfit::each
