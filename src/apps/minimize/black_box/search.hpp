// One search of a black box: a method, and the group of points that it waits for. The points are
// handed out one at a time, and their trials may come back in any order.
#pragma once

#include <cereal/types/variant.hpp>
#include <cstdint>
#include <variant>
#include <vector>

#include "apps/minimize/black_box/brief.hpp"
#include "methods/particle_swarm.hpp"
#include "methods/thrifty/axis_search.hpp"
#include "methods/thrifty/sqp.hpp"
#include "methods/thrifty/surrogate_cmaes.hpp"

namespace swarmfit::black_box {

// Each has its own share of the calls. The first four start afresh, the next four go on from a
// good point, and the last is a list of points.
enum class Kind : std::uint8_t {
  descent,
  evolution,
  small_evolution,
  flight,
  axes,
  neighbour,
  polish,
  kink_polish,
  listed
};
inline constexpr std::size_t kKinds = 9;

// NOLINTNEXTLINE(bugprone-exception-escape): moving a deque allocates
class Search {
 public:
  using Method =
      std::variant<std::vector<Point>, ParticleSwarm<double>, Sqp, SurrogateCmaes, AxisSearch>;

  Search() = default;
  Search(Kind kind, Method method, bool by_magnitude = false)
      : kind(kind), by_magnitude(by_magnitude), method(std::move(method)) {}

  // Whether it has a point to hand out, or could start a group.
  [[nodiscard]] bool is_ready() const { return group_.empty() || is_in_group(); }
  [[nodiscard]] bool is_in_group() const { return handed_out_ < group_.size(); }
  [[nodiscard]] bool is_between_groups() const { return group_.empty(); }

  // The next point of its group. Returns its slot there.
  std::size_t ask(const Brief& brief, double& model_work, Point& x);
  // True if that ends an iteration.
  bool tell(std::size_t slot, Trial trial, double& model_work);
  // Between groups. `rival` is the lowest cost of any search.
  [[nodiscard]] bool is_done(double rival) const;

  Kind kind = Kind::listed;
  bool by_magnitude = false;
  Method method;
  Solution best;
  bool has_gained = false;  // on all other searches
  // Its result counts as a search that may agree with others, and passes that on to its polish.
  bool is_independent = false;
  std::int64_t iterations = 0;
  Stop stop = Stop::stall;

  void serialize(auto& archive) {
    archive(kind, by_magnitude, method, best, has_gained, is_independent, iterations, stop, group_,
            handed_out_, told_);
  }

 private:
  [[nodiscard]] bool has_frame() const { return kind != Kind::listed && kind != Kind::flight; }
  void begin_group(const Brief& brief, double& model_work);
  bool end_group(double& model_work);

  std::vector<Trial> group_;  // in the method's own coordinates
  std::size_t handed_out_ = 0;
  std::size_t told_ = 0;
};

}  // namespace swarmfit::black_box
