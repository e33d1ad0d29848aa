#include "apps/minimize/black_box/scoring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "apps/minimize/pieces.hpp"
#include "base/text.hpp"

namespace swarmfit::black_box {
namespace {

// A longer vector is kept only if a formula needs it, since each element is a column.
constexpr std::size_t kLongestUnneeded = 100;

}  // namespace

Scoring::Scoring(const Statement& stated, const Domain& domain) : stated_(stated), domain_(domain) {
  find_needed();
  for (const OutputShape& shape : stated.outputs) add_output(shape);
  // A wrong formula should not cost a call. Only a function's outputs may be left to show
  // themselves.
  if (has_all_outputs() || !stated.outputs.empty()) compile();
}

void Scoring::find_needed() {
  const formula::FormulaProblem& problem = stated_.problem;
  std::vector<std::string> known{"pi", "π", "e"};
  for (const Call::Parameter& parameter : *domain_.parameters()) known.push_back(parameter.name);
  for (const formula::Data& data : problem.data) known.push_back(data.name);
  const auto add_names_in = [&](const formula::Formula& text) {
    const formula::Block nodes = formula::parse(text);
    for (const std::string_view name : formula::free_names(nodes)) {
      if (std::ranges::count(known, name) > 0) continue;
      known.emplace_back(name);
      needed_.emplace_back(name);
    }
    for (const formula::SyntaxNode& node : nodes) {
      if (node.kind == formula::SyntaxNode::Kind::definition) known.emplace_back(node.text);
    }
  };
  if (!problem.formula.text.empty()) add_names_in(problem.formula);
  for (const formula::Goal& goal : problem.objectives) {
    add_names_in(goal.formula);
    known.push_back(goal.name);
  }
  std::ranges::for_each(problem.constraints, add_names_in);
}

std::size_t Scoring::find(std::string_view name) const {
  return std::ranges::find(outputs_, name, &OutputShape::name) - outputs_.begin();
}

void Scoring::add_output(OutputShape shape) {
  if (find(shape.name) < outputs_.size()) return;
  offsets_.push_back(std::exchange(width_, width_ + shape.size));
  outputs_.push_back(std::move(shape));
  // An output may take the place of a constant, such as e.
  program_.reset();
}

bool Scoring::has_all_outputs() const {
  return std::ranges::all_of(needed_, [&](auto& name) { return find(name) < outputs_.size(); });
}

std::string Scoring::read(Reply& reply, std::vector<double>& numbers) {
  if (reply.outputs.empty() && stated_.outputs.size() == 1) {
    reply.outputs.emplace_back(stated_.outputs[0].name, reply.cost);
  }
  // NaN says that this point has failed, whatever the others return.
  if (reply.outputs.empty() && !std::isfinite(reply.cost)) return {};
  std::string fault;
  for (const Reply::Output& output : reply.outputs) {
    const std::size_t size = output.values.size();
    const bool is_needed = std::ranges::count(needed_, output.name) > 0;
    if (size > 0 && (is_needed || size <= kLongestUnneeded)) {
      add_output({output.name, size, output.is_vector});
    }
    numbers.resize(width_, not_a_number());
    const std::size_t k = find(output.name);
    const std::size_t expected = k < outputs_.size() ? outputs_[k].size : 1;
    if (k < outputs_.size() && size == expected) {
      std::ranges::copy(output.values, &numbers[offsets_[k]]);
    } else if (is_needed) {
      fault = fmt::format("the output {} has {}, and should have {}", excerpt(output.name),
                          counted(size, "number"), expected);
    }
  }
  const auto given = reply.outputs | std::views::transform(&Reply::Output::name);
  const auto lacks = [&](const std::string& name) {
    const std::vector<std::string_view> names(given.begin(), given.end());
    return names.empty()
               ? fmt::format("the formulas need the output {}, and the call gave none by name",
                             name)
               : fmt::format("no parameter or output is called '{}'; {}", name,
                             suggest(name, names));
  };
  for (const std::string& name : needed_) {
    if (std::ranges::count(given, name) == 0) return lacks(name);
  }
  if (stated_.has_formula() || reply.outputs.empty() || !std::isnan(reply.cost)) return fault;
  const auto cost = reply.outputs.size() == 1
                        ? reply.outputs.begin()
                        : std::ranges::find(reply.outputs, "cost", &Reply::Output::name);
  if (cost == reply.outputs.end() || cost->values.size() != 1) {
    return fmt::format("`formula` must say what the cost is; the outputs are {}",
                       excerpt(fmt::format("{}", fmt::join(given, ", "))));
  }
  reply.cost = cost->values[0];
  return fault;
}

void Scoring::compile() {
  formula::FormulaProblem problem = stated_.problem;
  if (!stated_.has_formula()) problem.formula = {"0", {}};
  try {
    formula::Graph graph;
    formula::Scope scope(graph);
    domain_.define(graph, scope);
    scope.define(problem.data);
    formula::ExternalNames external;
    for (const OutputShape& shape : outputs_) external.names.push_back(shape.name);
    external.find = [&](std::string_view name) -> std::optional<formula::Expr> {
      const std::size_t k = find(name);
      if (k == outputs_.size()) return std::nullopt;
      const auto length = static_cast<int>(outputs_[k].is_vector ? outputs_[k].size : 0);
      return graph.load(Op::row, static_cast<int>(offsets_[k]), length);
    };
    scope.offer(external);
    constraints_.clear();
    program_.emplace(minimization::program_of(
        problem.has_front()
            ? minimization::translate_front(problem, scope, constraints_, external.names)
            : minimization::translate_pieces(problem, scope, constraints_),
        graph));
  } catch (const formula::TooLarge&) {
    formula::refuse_size(problem.has_front() ? problem.objectives.back().formula : problem.formula);
  }
  lines_.clear();
  for (const auto& each : constraints_)
    lines_.insert(lines_.end(), each.is_equality ? 2 : 1, each.origin);
  sizes_.resize(lines_.size());
}

// The tolerance is for accepting a result. A constraint whose terms are small gets less room.
void Scoring::weigh(Trial& trial) {
  if (trial.has_failed()) return;
  trial.violation = 0;
  for (std::size_t j = 0; j < trial.constraints.size(); ++j) {
    const double value = trial.constraints[j];
    sizes_[j] = std::max(sizes_[j], std::abs(value));
    if (value > stated_.problem.tolerance * std::min(sizes_[j], 1.0)) trial.violation += value;
  }
}

bool Scoring::is_within_tolerance(const Trial& trial) const {
  const auto holds = [&](double value) { return value <= stated_.problem.tolerance; };
  return !trial.has_failed() && std::ranges::all_of(trial.constraints, holds);
}

Trial Scoring::score(std::span<const double> values, double cost, std::span<const double> numbers) {
  const bool has_cost = std::isfinite(cost) || stated_.problem.has_front();
  if (numbers.empty() && !(needed_.empty() && has_cost)) return {};
  Trial trial;
  cost *= sign();
  if (stated_.has_formula() || !stated_.problem.constraints.empty()) {
    if (!program_) compile();
    std::vector<double> row(numbers.begin(), numbers.end());
    row.resize(width_, not_a_number());
    const std::size_t costs = std::max<std::size_t>(stated_.problem.objectives.size(), 1);
    std::vector<double> pieces(costs + constraints_.size());
    formula::interpret<double>(program_.value(), {values.data(), nullptr, row.data()},
                               pieces.data());
    if (stated_.has_formula()) cost = pieces[0];
    if (!std::ranges::all_of(pieces, [](double piece) { return std::isfinite(piece); })) return {};
    for (std::size_t j = 0; j < constraints_.size(); ++j) {
      trial.constraints.push_back(pieces[costs + j]);
      if (constraints_[j].is_equality) trial.constraints.push_back(-pieces[costs + j]);
    }
    pieces.resize(costs);
    if (stated_.problem.has_front()) trial.objectives = std::move(pieces);
  }
  if (!std::isfinite(cost)) return {};
  trial.cost = cost;
  return trial;
}

std::string Scoring::explain(const Trial& trial) const {
  const auto worst = std::ranges::max_element(trial.constraints);
  if (worst == trial.constraints.end()) return {};
  const std::size_t line = lines_[worst - trial.constraints.begin()];
  return violation_message(stated_.problem.constraints[line].origin, *worst,
                           stated_.problem.tolerance);
}

}  // namespace swarmfit::black_box
