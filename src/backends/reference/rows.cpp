#include "backends/reference/rows.hpp"

#include <utility>

#include "backends/reference/lone_particle.hpp"
#include "portable/methods/row_search.hpp"

namespace swarmfit::backends::reference {
namespace {

struct LoneQueue {
  int taken = 0;

  int take() { return taken++; }
  static bool any(bool is_busy) { return is_busy; }
};

class ReferenceRows final : public RowBackend {
 public:
  explicit ReferenceRows(MeritProblem problem) : problem_(std::move(problem)) {}

  void search(const RowBatch& batch) override {
    LoneParticle<double> team(problem_);
    LoneQueue queue;
    RowSearch(team, queue, batch).run();
  }

  [[nodiscard]] std::size_t width() const override { return 1; }
  [[nodiscard]] std::string name() const override { return "reference"; }

 private:
  MeritProblem problem_;
};

}  // namespace

std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem) {
  return std::make_unique<ReferenceRows>(problem);
}

}  // namespace swarmfit::backends::reference
