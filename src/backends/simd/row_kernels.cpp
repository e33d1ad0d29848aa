// The search of rows on a pack of particles. It is compiled once for each instruction set.
#include "backends/simd/row_kernels.hpp"

#include "backends/simd/pack_of_particles.hpp"
#include "portable/methods/row_search.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {
namespace {

class ThreadQueue {
 public:
  SWARMFIT_MATH explicit ThreadQueue(const RowsJob& job) : job_(job) {}

  SWARMFIT_MATH int take() {
    if (next_ == end_) {
      next_ = __atomic_fetch_add(job_.taken, job_.grain, __ATOMIC_RELAXED);
      end_ = next_ + job_.grain;
    }
    return next_++;
  }
  SWARMFIT_MATH static bool any(bool is_busy) { return is_busy; }

 private:
  const RowsJob& job_;
  int next_ = 0;
  int end_ = 0;
};

}  // namespace

__attribute__((flatten)) void search_rows(const RowsJob& job) {
  PackOfParticles<double> team(job.pack);
  ThreadQueue queue(job);
  RowSearch(team, queue, *job.batch).run();
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
