// Writes the parts of the integrator for one system. Each is written for the values alone, and
// forward differentiation then adds their slopes.
#include <algorithm>
#include <array>
#include <utility>

#include "formula/rewriting.hpp"
#include "ode/right_side.hpp"
#include "ode/steps.hpp"

namespace swarmfit::ode {
namespace {

using formula::NodeId;
using formula::NodeMap;
using formula::Output;
using formula::Program;
using formula::substituted;

Expr both(Expr a, Expr b) { return a * b; }
Expr at_most(Expr a, Expr b) { return apply(Op::less_equal, a, b); }
Expr larger(Expr a, Expr b) { return apply(Op::max, a, b); }

class Compiler {
 public:
  Compiler(const System& system, bool with_slopes)
      : system_(system),
        graph_(*system.time.graph),
        side_(system),
        frame_{system.coordinates,
               static_cast<int>(side_.constants.size()),
               static_cast<int>(system.doses.size()),
               static_cast<int>(system.states.size()),
               system.columns,
               system.experiment,
               !system.resets.empty()},
        now_(slot(frame_.time())) {
    if (with_slopes) directions_ = system.directions();
    for (const int i : directions_) slopes_[slot(i).id] = slot(frame_.coordinates + i);
    for (int at = frame_.constant(0); at < frame_.peak(0) && !directions_.empty(); at += 2) {
      slopes_[slot(at).id] = slot(at + 1);
    }
    in_frame_[system.time.id] = now_;
    for (int i = 0; i < frame_.states; ++i) {
      in_frame_[system.states[i].id] = states_.emplace_back(slot(frame_.state(i)));
    }
  }

  Programs compile() {
    const Field field(now_, states_, rates());
    const Expr way = slot(frame_.stop()) - now_;
    const Expr h = select(slot(frame_.is_last()), way, slot(frame_.step()));
    return {frame_,
            system_.constants,
            directions_,
            {set_states(kStart, system_.initials),
             set_states(kReset, frame_.has_resets ? system_.resets : system_.states), prepare(),
             dose(), step(kExplicitStep, field, h), step(kStiffStep, field, h)}};
  }

 private:
  Expr slot(int at) { return graph_.load(Op::coordinate, at); }

  // The values fill the part's slots in order, each with its slope. The `others` follow them.
  Program program(Part part, const Vector& values, const Vector& others = {}, int first_other = 0) {
    std::vector<Output> outputs;
    const Vector slopes = formula::tangents(values, slopes_);
    int at = frame_.first(part);
    for (std::size_t i = 0; i < values.size(); ++i, at += 2) {
      outputs.push_back({values[i].id, at});
      if (slopes[i]) outputs.push_back({slopes[i].id, at + 1});
    }
    for (const Expr other : others) outputs.push_back({other.id, first_other++});
    Program program(graph_, outputs);
    interleave(program, outputs, values);
    return program;
  }

  // Computes each slope right after its value. Otherwise all values would wait in registers.
  void interleave(Program& program, const std::vector<Output>& outputs, const Vector& values) {
    std::vector<NodeId> roots(outputs.size());
    std::ranges::transform(outputs, roots.begin(), &Output::node);
    // The program numbers its nodes by their place in this list.
    const std::vector<NodeId> used = graph_.sources(roots);
    std::vector<NodeId> turns = used;
    const auto hasten = [&](NodeId id, NodeId turn) {
      const auto place = std::ranges::lower_bound(used, id) - used.begin();
      if (place < std::ssize(used) && used[place] == id)
        turns[place] = std::min(turns[place], turn);
    };
    const Vector nodes = formula::nodes_under(values);
    const Vector slopes = formula::tangents(nodes, slopes_);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (slopes[i]) hasten(slopes[i].id, nodes[i].id);
    }
    for (auto i = std::ssize(used) - 1; i >= 0; --i) {
      for (const NodeId input : graph_[used[i]].inputs()) hasten(input, turns[i]);
    }
    std::ranges::sort(program.stages.back().scalars, {},
                      [&](NodeId id) { return std::pair(turns[id], id); });
  }

  Vector rates() {
    NodeMap known = in_frame_;
    for (int k = 0; k < frame_.constants; ++k)
      known[side_.constants[k].id] = slot(frame_.constant(k));
    Vector rates = substituted(system_.rates, std::move(known));
    for (int k = 0; k < frame_.inflows; ++k) {
      Expr& rate = rates[system_.doses[k].state];
      rate = rate + slot(frame_.inflow(k));
    }
    return rates;
  }

  Program set_states(Part part, const Vector& states) {
    Vector values = substituted(states, in_frame_);
    values.insert(values.begin(), now_);
    return program(part, values);
  }

  // The stop, or the event if that comes first and has not passed.
  [[nodiscard]] Expr sooner(Expr stop, Expr event) const {
    return select(both(now_ < event, event < stop), event, stop);
  }

  Program prepare() {
    Expr stop = slot(frame_.stop());
    for (const Expr time : side_.switches) stop = sooner(stop, time);
    // At a switch itself it is not clear which side counts.
    const Expr soon = select(stop < kForever, (now_ + stop) * 0.5, now_ + apply(Op::abs, now_) + 1);
    Vector values = substituted(side_.constants, {{system_.time.id, soon}});
    values.insert(values.end(), frame_.inflows, like(stop, 0));
    values.push_back(stop);
    return program(kPrepare, values);
  }

  Program dose() {
    const Expr zero = graph_.constant(0);
    Vector values;
    Vector states = states_;
    Expr stop = slot(frame_.stop());
    Expr is_open = zero;
    for (const Dose& own : system_.doses) {
      const Expr is_infusion = 0 < own.rate;
      const Expr is_given = 1 - apply(Op::equal, own.amount, zero);
      const Expr lag = select(own.lag < 0, zero, own.lag);
      const Expr begin =
          select(is_given, graph_.load(Op::row, system_.constants) + lag, zero - kForever);
      const Expr end = select(is_infusion, begin + own.amount / own.rate, begin);
      const Expr has_begun = at_most(begin, now_);
      const Expr inflow = slot(frame_.inflow(static_cast<int>(values.size())));
      values.push_back(inflow + select(both(has_begun, now_ < end), own.rate, zero));
      const Expr is_due = both(both(has_begun, slot(frame_.dosed()) < begin), 1 - is_infusion);
      states[own.state] = states[own.state] + select(is_due, own.amount, zero);
      stop = sooner(sooner(stop, begin), end);
      is_open = is_open + (now_ < end);
    }
    values.insert(values.end(), {stop, now_});
    values.insert(values.end(), states.begin(), states.end());
    return program(kDose, values, {is_open}, frame_.is_open());
  }

  // A state's error counts against its own size, so its units do not matter. One that has decayed
  // counts against a share of its peak, and one that is still 0 against the other states.
  Program step(Part part, const Field& field, Expr h) {
    constexpr double kShareOfPeak = 1e-4;
    constexpr double kShareOfOthers = 1e-12;
    const bool is_stiff = part == kStiffStep;
    const Step taken = is_stiff ? rodas4(field, h) : dormand_prince(field, h);
    Vector sizes;
    Vector others;
    Expr highest = graph_.constant(1e-100);
    for (int i = 0; i < frame_.states; ++i) {
      sizes.push_back(larger(apply(Op::abs, states_[i]), apply(Op::abs, taken.states[i])));
      highest = larger(highest, others.emplace_back(larger(slot(frame_.peak(i)), sizes[i])));
    }
    const Expr tolerance = slot(frame_.tolerance());
    const Expr least = highest * tolerance * kShareOfOthers;
    Expr error = graph_.constant(0);
    Expr change = error;
    for (int i = 0; i < frame_.states; ++i) {
      const Expr allowed = tolerance * (sizes[i] + others[i] * kShareOfPeak) + least;
      const Expr weight = field.weight_of_error(i, h, allowed, is_stiff);
      error = error + square(taken.errors[i] * weight);
      change = change + square((taken.states[i] - states_[i]) * weight);
    }
    // The product turns a state that is not finite into NaN.
    others.insert(others.end(), {error * (1.0 / frame_.states) + change * 0,
                                 change * (1.0 / frame_.states), field.stiffness()});
    Vector values{select(slot(frame_.is_last()), slot(frame_.stop()), now_ + h)};
    values.insert(values.end(), taken.states.begin(), taken.states.end());
    return program(part, values, others, frame_.peak(0));
  }

  const System& system_;
  formula::Graph& graph_;
  RightSide side_;
  Frame frame_;
  Expr now_;
  Vector states_;
  std::vector<int> directions_;
  NodeMap slopes_;    // of the frame's values
  NodeMap in_frame_;  // in place of the system's time and states
};

}  // namespace

Programs System::compile(bool with_slopes) const { return Compiler(*this, with_slopes).compile(); }

}  // namespace swarmfit::ode
