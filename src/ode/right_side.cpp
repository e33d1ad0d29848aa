#include "ode/right_side.hpp"

#include <algorithm>
#include <set>

#include "formula/rewriting.hpp"

namespace swarmfit::ode {
namespace {

// How a node depends on the time and on the states.
enum class Course : unsigned char { constant, stepwise, linear, any };

class Courses {
 public:
  explicit Courses(const System& system) : time_(system.time) {
    for (const Expr x : formula::nodes_under(system.rates)) courses_[x.id] = course_of(x);
  }

  [[nodiscard]] Course of(Expr x) const { return x ? courses_.at(x.id) : Course::constant; }
  [[nodiscard]] bool varies(Expr x) const { return of(x) >= Course::linear; }

  // What changes its sign where the node has a step or a kink, if that is linear in the time.
  [[nodiscard]] Expr edge_of(Expr x) const {
    const Op op = x.node().op;
    const bool has_edge =
        op == Op::less || op == Op::less_equal || op == Op::min || op == Op::max || op == Op::abs;
    return has_edge && of_sum(x) == Course::linear
               ? formula::difference_of(x.operand(0), x.operand(1))
               : Expr();
  }

 private:
  [[nodiscard]] Course of_sum(Expr x) const {
    const auto [least, most] = std::minmax({of(x.operand(0)), of(x.operand(1))});
    return least == Course::stepwise && most == Course::linear ? Course::any : most;
  }

  [[nodiscard]] Course course_of(Expr x) const {
    const Op op = x.node().op;
    if (op == Op::shared) return x.id == time_.id ? Course::linear : Course::any;
    const Course a = of(x.operand(0));
    const Course b = of(x.operand(1));
    const Course most = std::max({a, b, of(x.operand(2))});
    if (most != Course::linear) return most;
    if (op == Op::less || op == Op::less_equal) return edge_of(x) ? Course::stepwise : Course::any;
    if (op == Op::add || op == Op::subtract || op == Op::negate) return of_sum(x);
    const bool is_scaled = (op == Op::multiply && std::min(a, b) == Course::constant) ||
                           (op == Op::divide && b == Course::constant);
    return is_scaled ? Course::linear : Course::any;
  }

  Expr time_;
  std::unordered_map<formula::NodeId, Course> courses_;
};

}  // namespace

RightSide::RightSide(const System& system) {
  const Courses courses(system);
  const Expr time = system.time;
  std::set<formula::NodeId> kept;
  const auto keep = [&](Expr x) {
    if (x && !x.is_constant() && !courses.varies(x) && kept.insert(x.id).second)
      constants.push_back(x);
  };
  std::ranges::for_each(system.rates, keep);
  for (const Expr x : formula::nodes_under(system.rates)) {
    for (int k = 0; k < 3 && courses.varies(x); ++k) keep(x.operand(k));
    const Expr edge = courses.edge_of(x);
    if (!edge) continue;
    const Expr slope = formula::tangents({&edge, 1}, {{time.id, like(time, 1)}})[0];
    switches.push_back(-formula::substituted({&edge, 1}, {{time.id, like(time, 0)}})[0] / slope);
  }
}

}  // namespace swarmfit::ode
