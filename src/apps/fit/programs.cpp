#include "apps/fit/programs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/fit/function_model.hpp"
#include "apps/fit/losses.hpp"
#include "formula/derivative.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;
using formula::Graph;
using formula::Output;
using formula::Program;

// Line i goes to `i * stride`. Without a length, they are numbers.
Compiled compiled(Graph& graph, const Model& model, std::span<const Expr> lines, int length = 0,
                  int stride = 0) {
  std::vector<formula::NodeId> roots(lines.size());
  std::ranges::transform(lines, roots.begin(), &Expr::id);
  if (model.spans_curve()) graph.store_curves(roots);
  std::vector<Output> outputs(roots.size());
  for (int i = 0; i < std::ssize(roots); ++i) outputs[i] = {roots[i], i * stride, length};
  const auto program = std::make_shared<const Program>(graph, outputs);
  return {program, program->work()};
}

Reads reads_of(Graph& graph, const Layout& layout) {
  const auto variable = [&](int k) {
    return graph.load(layout.shared[k] ? Op::shared : Op::row, layout.variable_offset(k),
                      layout.terms);
  };
  const auto function_line = [&](int line) {
    return graph.load(Op::row, layout.row_size() + line * layout.stride(), layout.terms);
  };
  return {.coordinate = [&](int i) { return graph.load(Op::coordinate, i); },
          .variable = variable,
          .constant = [&](int slot) { return graph.load(Op::row, layout.constant_offset(slot)); },
          .function_line = function_line};
}

// `Bounds::coordinate_of` as a graph.
Expr across_magnitudes(Expr x, const Bounds& bounds) {
  const auto [lower, upper] = Range{bounds.lower, bounds.upper};
  const double anchor = bounds.anchor;
  if (std::isnan(anchor)) return x;
  Expr inverse_reach = like(x, 1 / (anchor == lower ? upper - anchor : anchor - lower));
  if (lower < anchor && anchor < upper) {
    inverse_reach = select(x < anchor, inverse_reach, like(x, 1 / (upper - anchor)));
  }
  return select(x.graph->load(Op::row, kAcrossMagnitudes),
                toward_anchor(x, like(x, anchor), inverse_reach), x);
}

// About the squared distance to where the constraint holds, in widths of the box, and at most 1.
// That needs no knowledge of the constraint's units.
Expr distance_from(const formula::Condition& condition, std::span<const Bounds> box) {
  const Expr zero = like(condition.value, 0);
  const bool is_equality = condition.kind == formula::Condition::Kind::equal;
  const Expr miss = is_equality ? condition.value : apply(Op::max, condition.value, zero);
  Expr reach = miss * miss + 1e-300;
  for (const auto& [i, slope] : jacobian(condition.value, like(zero, 1))) {
    reach = reach + square(slope * box[i].width());
  }
  return miss * miss / reach;
}

Compiled search_program(const Model& model, const Layout& layout) {
  Graph graph(true);
  // A swarm is no better a start for differential equations than a random point, so all tie.
  if (model.equations()) {
    const Expr y = graph.load(Op::row, layout.y_offset(0), layout.terms);
    return compiled(graph, model, std::array{graph.reduce(Op::sum, y < y, layout.terms) + 1});
  }
  const std::vector<Bounds>& box = model.bounds();
  const int searched = model.searched();
  const bool leaves_linear_to_polish = box.size() - searched > kMostLinear;
  Reads reads = reads_of(graph, layout);
  reads.coordinate = [&](int i) {
    if (leaves_linear_to_polish) return graph.constant(box[i].clamp(0));
    const Expr x = graph.load(Op::coordinate, i);
    if (i >= searched) return x;
    if (i >= layout.held) return across_magnitudes(x, box[i]);
    const Expr held = graph.load(Op::row, kHeader + i);
    return select(held < infinity<double>(), held,
                  across_magnitudes(x, box[i]));  // NaN is not below
  };
  const Written written = model.write(graph, reads);

  std::vector<formula::NodeId> linear;
  for (int i = searched; i < model.size() && !leaves_linear_to_polish; ++i) {
    linear.push_back(reads.coordinate(i).id);
  }
  const FitOptions& options = model.options();
  Expr cost = linear.empty()
                  ? graph.reduce(Op::sum, misfit_of(written, options, layout).cost, layout.terms)
                  : cost_after_linear_part(written, linear, std::span(box).subspan(searched),
                                           options, layout);
  for (const formula::Condition& condition : written.conditions) {
    cost = cost + graph.load(Op::row, layout.penalty_offset()) * distance_from(condition, box);
  }
  // Adding zero times the cost turns an overflow into NaN, which never wins.
  return compiled(graph, model, std::array{cost + cost * 0});
}

void append_slopes(Expr of, Expr weight, int coordinates, std::vector<Expr>& lines) {
  const std::size_t first = lines.size();
  lines.resize(first + coordinates, like(of, 0));
  for (const auto& [i, slope] : jacobian(of, weight)) lines[first + i] = slope;
}

LinesProgram lines_of(Graph& graph, std::span<const Expr> lines, const Model& model,
                      const Layout& layout, bool with_slopes) {
  LinesProgram program{compiled(graph, model, lines, layout.terms, layout.stride()),
                       layout.terms,
                       layout.stride(),
                       with_slopes ? model.size() + 1 : 1,
                       nullptr,
                       model.equations(),
                       layout,
                       model.fits_sigma()};
  if (model.options().function) program.function = std::make_shared<FunctionModel>(model, layout);
  return program;
}

LinesProgram misfit_lines(const Model& model, const Layout& layout) {
  Graph graph(true);
  const Misfit misfit =
      misfit_of(model.write(graph, reads_of(graph, layout)), model.options(), layout);
  std::vector<Expr> lines;
  for (const auto& [of, weight, residual] : misfit.rows) {
    append_slopes(of, weight, model.size(), lines);
    lines.push_back(residual);
  }
  lines.push_back(misfit.cost);
  return lines_of(graph, lines, model, layout, true);
}

Program values_program(const Model& model, ElementValues::Kind kind) {
  Graph graph;
  formula::Scope scope(graph);
  const CurveParameters::Defined defined = model.parameters().define(
      graph, scope, [&](int axis) { return graph.load(Op::coordinate, model.coordinate_of(axis)); },
      [&](int slot) { return graph.load(Op::row, slot); });
  if (kind == ElementValues::Kind::with_gradients) {
    return with_gradients(graph, defined.values, model.size());
  }
  std::vector<Output> outputs;
  formula::append_outputs(kind == ElementValues::Kind::in_box ? defined.in_box : defined.values, 0,
                          outputs);
  return {graph, outputs};
}

}  // namespace

Problem search_problem(const Model& model, const Layout& layout) {
  Problem problem;
  // A swarm needs a dimension, even if it has nothing to search.
  problem.form = layout.form(std::max(model.searched(), 1));
  problem.axes.resize(problem.form.dimensions);
  std::vector<Bounds> bounds = model.bounds();
  const formula::Space& space = model.space();
  for (std::size_t e = 0; e < space.elements().size(); ++e) {
    const int axis = space.elements()[e].axis;
    if (axis < 0) continue;
    const int i = model.coordinate_of(axis);
    if (i < model.searched()) problem.axes[i] = space.axes()[axis];
    bounds[i].may_be_held = i < layout.held;
    if (const int slot = model.parameters().placement(e).start; slot >= 0) {
      bounds[i].start_place = layout.constant_offset(slot);
    }
  }
  problem.head_size = layout.held > 0 ? kHeader + layout.held : kCostToBeat + 1;
  problem.formula = search_program(model, layout);
  LinesProgram lines = misfit_lines(model, layout);
  if (lines.function) {
    problem.complete_row = std::bind_front(&FunctionModel::complete_for_particle, lines.function);
  }
  problem.polish = std::make_shared<CurvePolish>(std::move(lines), bounds, model.searched());
  return problem;
}

LinesProgram prediction_lines(const Model& model, const Layout& layout, bool with_slopes) {
  Graph graph;
  const Written written = model.write(graph, reads_of(graph, layout));
  const Expr one = graph.constant(1);
  std::vector<Expr> lines;
  for (int k = 0; k < layout.observables; ++k) {
    if (with_slopes) append_slopes(written.curves[k], one, model.size(), lines);
    lines.insert(lines.end(), {written.curves[k], model.fits_sigma() ? written.sigmas[k] : one});
  }
  return lines_of(graph, lines, model, layout, with_slopes);
}

ElementValues::ElementValues(const Model& model, Kind kind)
    : program_(values_program(model, kind)),
      size_(model.space().elements().size() *
            (kind == Kind::with_gradients ? model.size() + 1 : 1)) {}

std::vector<double> ElementValues::at(const double* x, const double* constants) const {
  std::vector<double> results(size_);
  compute(x, constants, results.data());
  return results;
}

}  // namespace swarmfit::fit
