// The search for a step's length, by parabolas. A gradient costs a call for each dimension, so a
// further length is tried for as long as it promises more for its one call.
#pragma once

#include <utility>
#include <vector>

namespace swarmfit::inline methods {

class LineSearch {
 public:
  LineSearch() = default;
  // `slope` is below 0. A further try must promise `worth` times the gain so far.
  LineSearch(double slope, double longest, double worth)
      : slope_(slope), longest_(longest), worth_(worth) {}

  // The most promising length, and then others around it.
  [[nodiscard]] std::vector<double> ask(int count) const;
  // `change` is that of the merit, and infinite for a call that failed.
  void tell(double length, double change);

  // It also ends where the gain that is left to find is below the noise.
  [[nodiscard]] bool is_done(double noise) const;
  // The best length, or 0 if none has gained.
  [[nodiscard]] double length() const { return tries_[best()].first; }
  [[nodiscard]] double gain() const { return -tries_[best()].second; }

  void serialize(auto& archive) { archive(slope_, longest_, worth_, tries_); }

 private:
  using Try = std::pair<double, double>;

  [[nodiscard]] std::size_t best() const;
  [[nodiscard]] Try forecast() const;

  double slope_ = 0;
  double longest_ = 0;
  double worth_ = 0;
  std::vector<Try> tries_{{0, 0}};  // by length
};

}  // namespace swarmfit::inline methods
