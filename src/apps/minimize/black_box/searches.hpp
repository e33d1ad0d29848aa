// What a study asks for its points: the searches for one minimum, or those for a front.
#pragma once

#include <optional>

#include "methods/thrifty/trial.hpp"
#include "problem/effort.hpp"

namespace swarmfit::black_box {

// Whose point it is.
struct Ticket {
  int search = 0;
  std::size_t slot = 0;

  void serialize(auto& archive) { archive(search, slot); }
};

class Searches {
 public:
  virtual ~Searches() = default;

  // Whether the search that gave the last point has more that it can use at once.
  [[nodiscard]] virtual bool is_in_group() const = 0;
  // Empty only if the job limits the number of searches. `calls_left` may be infinite.
  virtual std::optional<Ticket> ask(Point& x, double calls_left) = 0;
  // A point that was known costs no call.
  virtual void tell(Ticket ticket, Trial trial, bool is_paid) = 0;
  // Takes a point that came from elsewhere.
  virtual void adopt(const Trial& trial) = 0;
  // The time is nearly up.
  virtual void wind_down() {}

  // Without the evaluations.
  [[nodiscard]] virtual Effort effort() const = 0;
  // It counts the groups that a caller may want to hear of.
  [[nodiscard]] virtual std::int64_t steps() const = 0;
  [[nodiscard]] virtual bool is_finished() const = 0;
  [[nodiscard]] virtual double share_done() const = 0;
};

}  // namespace swarmfit::black_box
