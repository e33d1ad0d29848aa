// One problem's searches on several ranks. Each search depends on those before it, so the ranks run
// the ones that are likely to come, and a finding counts only when its very errand comes up. The
// result is then that of one process.
#pragma once

#include <utility>
#include <vector>

#include "apps/minimize/seeker.hpp"

namespace swarmfit::minimization {

class Lookahead {
 public:
  using Done = std::pair<Errand, Finding>;

  Lookahead(Seeker& seeker, const Schedule& schedule, const Plan& plan,
            runtime::Communicator* communicator)
      : seeker_(seeker), schedule_(schedule), plan_(plan), communicator_(communicator) {}

  // The errand must be the schedule's next.
  Finding find(const Errand& errand);
  // What was run ahead, and never came up.
  std::vector<Done> take_rest() { return std::exchange(ahead_, {}); }

  // For the other ranks.
  void assist();

 private:
  using Errands = std::vector<Errand>;

  [[nodiscard]] std::vector<Done>::iterator look_up(const Errand& errand);
  [[nodiscard]] double round_effort(const Errand& certain) const;
  std::vector<Errands> deal(Errand errand);
  void run(const Errands& errands, std::vector<Finding>& findings);

  Seeker& seeker_;
  const Schedule& schedule_;
  const Plan& plan_;
  runtime::Communicator* communicator_;
  std::vector<Done> ahead_;
  Errand upset_;  // the first since anything changed that searches depend on
};

}  // namespace swarmfit::minimization
