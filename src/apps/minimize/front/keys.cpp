#include "apps/minimize/front/keys.hpp"

#include <algorithm>

#include "apps/minimize/swarm_keys.hpp"
#include "job/formula_keys.hpp"
#include "methods/pareto/hypervolume.hpp"

namespace swarmfit::front {
namespace {

using formula::Goal;
using job::Node;

constexpr std::uint64_t kMostPoints = 100'000;

Goal read_goal(const Node& node, const std::string& name) {
  if (name.empty()) node.refuse("expected a name, as in {mass: 7.8*w*h, sag: 1/(w*h^3)}");
  if (name == "status" || name == "knee") {
    node.refuse("the results already have a column of this name; choose another");
  }
  if (node.kind != Node::Kind::map) return {name, job::formula_text().read(node), {}};
  if (node.children.size() != 1) node.refuse("expected a formula, or {maximize: formula}");
  Goal goal{name, {}, node.find("maximize") != nullptr};
  job::read_fields(node, {field("minimize", goal.formula, job::formula_text()),
                          field("maximize", goal.formula, job::formula_text())});
  return goal;
}

// In a list, each formula is its own name.
std::vector<Goal> read_goals(const Node& node) {
  if (node.children.size() < 2) {
    node.refuse("expected two or more, by name; a single one goes under the key `formula`");
  }
  if (node.children.size() > pareto::kMostObjectives) {
    node.refuse(fmt::format("there may be up to {}", pareto::kMostObjectives));
  }
  std::vector<Goal> goals;
  for (const Node& item : node.children) {
    const bool is_listed = node.kind == Node::Kind::list;
    const Node& text = is_listed && item.children.size() == 1 ? item.children[0] : item;
    const Goal& goal = goals.emplace_back(read_goal(item, is_listed ? text.text : item.key));
    if (std::ranges::count(goals, goal.name, &Goal::name) > 1) item.refuse("it is listed twice");
  }
  return goals;
}

Node print_goals(const std::vector<Goal>& goals) {
  Node map = job::make_node(goals.empty() ? Node::Kind::empty : Node::Kind::map);
  for (const Goal& goal : goals) {
    Node node = job::formula_text().print(goal.formula);
    if (goal.maximize) {
      node.key = *goal.maximize ? "maximize" : "minimize";
      Node sense = job::make_node(Node::Kind::map);
      sense.children.push_back(std::move(node));
      node = std::move(sense);
    }
    node.key = goal.name;
    map.children.push_back(std::move(node));
  }
  return map;
}

}  // namespace

job::Field formula_key(formula::FormulaProblem& problem) {
  const auto read = [](const Node& node) {
    const bool is_blank = node.children.empty() && node.kind != Node::Kind::list &&
                          node.text.find_first_not_of(" \t\r\n") == std::string::npos;
    return is_blank ? formula::Formula() : job::formula_text().read(node);
  };
  const auto print = [](const formula::Formula& given) {
    return given.text.empty() ? Node() : job::formula_text().print(given);
  };
  return field("formula", problem.formula, job::Format<formula::Formula>{read, print});
}

void add_keys(formula::FormulaProblem& problem, std::vector<job::Field>& fields) {
  fields.insert(fields.begin() + 1, field("objectives", problem.objectives,
                                          job::Format<std::vector<Goal>>{read_goals, print_goals}));
  job::Field points = field("front", problem.front, job::count(1, kMostPoints));
  points.print = [&, print = points.print] { return problem.has_front() ? print() : Node(); };
  fields.insert(fields.begin() + 2, std::move(points));
}

void check_keys(const Node& section, const formula::FormulaProblem& problem) {
  if (!problem.has_front()) {
    if (const Node* const points = section.find("front")) points->refuse("it needs `objectives`");
    const Node* const text = section.find("formula");
    if (text != nullptr && problem.formula.text.empty()) text->refuse("expected a formula");
    return;
  }
  if (const Node* const table = section.find("each");
      table != nullptr && table->kind != Node::Kind::empty) {
    table->refuse("a table of problems takes one formula, and no objectives");
  }
  for (const Goal& goal : problem.objectives) {
    const auto& parameters = problem.parameters;
    if (goal.formula.text != goal.name &&
        std::ranges::count(parameters, goal.name, &formula::Parameter::name) > 0) {
      refuse(goal.formula.origin, "a parameter has this name too; choose another");
    }
  }
}

void check_settings(const Settings& settings) {
  minimization::refuse_swarm_keys(settings, "`objectives`");
  if (settings.swarm.restarts) {
    refuse("swarm.restarts", "a front grows in one search; set stop.evaluations or stop.seconds");
  }
  if (settings.stop.target) refuse("stop.target", "a front has no one cost; leave it out");
  const bool has_budget = settings.stop.evaluations || settings.stop.seconds;
  if (settings.stop.stall && (*settings.stop.stall != kStallOff || !has_budget)) {
    refuse("stop.stall", "with `objectives` it can only be off, beside evaluations or seconds");
  }
}

}  // namespace swarmfit::front
