// Lays the swarms out in memory, and shares their tiles among threads. The arithmetic is in
// search.hpp, which is compiled for each instruction set.
#include "backends/simd/backend.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <new>
#include <type_traits>

#include "backends/host_backend.hpp"
#include "backends/simd/denormals.hpp"
#include "formula/bytecode.hpp"

namespace swarmfit::backends::simd {
namespace {

constexpr std::align_val_t kCacheLine{64};

struct AlignedDelete {
  void operator()(void* memory) const { operator delete(memory, kCacheLine); }
};

// Left unwritten, so that the thread which uses a page is the first to touch it.
template <class T>
std::unique_ptr<T, AlignedDelete> allocate(std::size_t count) {
  return std::unique_ptr<T, AlignedDelete>(
      static_cast<T*>(operator new(count * sizeof(T), kCacheLine)));
}

template <class Real>
SearchKernels<Real> search_kernels(const Kernels& kernels, const Plan& plan) {
  if constexpr (std::is_same_v<Real, float>) {
    return kernels.float32(plan.problem.form.kind);
  } else {
    return kernels.float64(plan.problem.form.kind);
  }
}

// One swarm in memory: its tiles, then its best costs, its costs and its leader. It fills whole
// cache lines, because threads that share one slow each other down.
struct Layout {
  int lanes;
  int tiles;
  std::size_t tile_size;

  Layout(const Plan& plan, int lanes)
      : lanes(lanes),
        tiles((plan.particles - 1) / lanes + 1),
        tile_size(static_cast<std::size_t>(plan.problem.form.dimensions) * kFields * lanes) {}

  [[nodiscard]] std::size_t best_costs() const { return tiles * tile_size; }
  [[nodiscard]] std::size_t costs() const { return best_costs() + std::size_t{1} * tiles * lanes; }
  [[nodiscard]] std::size_t leader() const { return costs() + std::size_t{1} * tiles * lanes; }
  [[nodiscard]] std::size_t size() const {
    constexpr std::size_t kLines = 32;  // numbers: two cache lines of float32, as x86 fetches pairs
    return (leader() + tile_size / kFields / lanes + kLines - 1) / kLines * kLines;
  }
  [[nodiscard]] std::size_t at(int particle, std::size_t d, Field field) const {
    return particle / lanes * tile_size + (d * kFields + field) * lanes + particle % lanes;
  }
};

template <class Real>
class SimdBackend final : public HostBackend<Real> {
 public:
  SimdBackend(const Plan& plan, std::size_t rows, const Kernels& kernels)
      : SimdBackend(plan, rows, kernels, Layout(plan, search_kernels<Real>(kernels, plan).lanes)) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ({}, {} thread{})", kernels_.name, this->threads_,
                       this->threads_ == 1 ? "" : "s");
  }

  std::vector<double> leader(std::size_t swarm) override {
    const Real* point = view(swarm).leader;
    return {point, point + this->form_.dimensions};
  }

 private:
  // With less work than this in an iteration, a thread loses more at the barriers than it adds.
  static constexpr double kWorkPerTeammate = 1e5;
  // An interrupt is noticed after at most this much work.
  static constexpr double kWorkBetweenPolls = 1e8;

  SimdBackend(const Plan& plan, std::size_t rows, const Kernels& kernels, const Layout& layout)
      : HostBackend<Real>(
            plan, swarms_in_memory(plan, static_cast<double>(layout.size()) * sizeof(Real), rows),
            plan.threads, &kernels),
        kernels_(kernels),
        search_(search_kernels<Real>(kernels, plan)),
        layout_(layout),
        teammates_(static_cast<int>(std::clamp<double>(plan.iteration_work() / kWorkPerTeammate, 1,
                                                       std::min(plan.threads, layout.tiles)))),
        tiles_between_polls_(static_cast<int>(std::clamp<double>(
            layout.tiles * kWorkBetweenPolls / plan.iteration_work(), 1, layout.tiles))),
        swarms_(allocate<Real>(this->capacity() * layout.size())) {
    if (const auto& program = plan.problem.formula.program)
      code_ = bytecode_.emplace(*program).code();
  }

  [[nodiscard]] bool splits_swarms() const override {
    return this->running_ < static_cast<std::size_t>(teammates_);
  }

  SwarmView<Real> view(std::size_t swarm) {
    Real* memory = swarms_.get() + swarm * layout_.size();
    return {.form = this->form_,
            .motion = this->rules_.motion,
            .topology = this->plan_.topology,
            .boundary = this->plan_.boundary,
            .particles = this->plan_.particles,
            .stream = this->streams_[swarm],
            .code = &code_,
            .intervals = this->rules_.intervals.data(),
            .constants = this->rules_.constants.data(),
            .row = this->row(swarm),
            .leader = memory + layout_.leader(),
            .tiles = memory,
            .best_costs = memory + layout_.best_costs(),
            .costs = memory + layout_.costs()};
  }

  // Copies one field out of the tiles, particle after particle.
  void gather(const Real* tiles, Field field, std::vector<double>& points) const {
    const std::size_t dimensions = this->form_.dimensions;
    const std::size_t stride = layout_.at(0, 1, kPosition);
    points.resize(this->plan_.particles * dimensions);
    for (int p = 0; p < this->plan_.particles; ++p) {
      const Real* from = tiles + layout_.at(p, 0, field);
      for (std::size_t d = 0; d < dimensions; ++d) points[p * dimensions + d] = from[d * stride];
    }
  }

  void spread(const std::vector<double>& points, Field field, Real* tiles) const {
    const std::size_t dimensions = this->form_.dimensions;
    for (int p = 0; p < this->plan_.particles; ++p) {
      for (std::size_t d = 0; d < dimensions; ++d) {
        tiles[layout_.at(p, d, field)] = static_cast<Real>(points[p * dimensions + d]);
      }
    }
  }

  SwarmState state_of(std::size_t swarm) override {
    const SwarmView<Real> swarm_view = view(swarm);
    SwarmState state;
    gather(swarm_view.tiles, kPosition, state.position);
    gather(swarm_view.tiles, kVelocity, state.velocity);
    gather(swarm_view.tiles, kBest, state.best);
    state.best_cost.assign(swarm_view.best_costs, swarm_view.best_costs + this->plan_.particles);
    return state;
  }

  void restore_swarm(std::size_t swarm, const SwarmState& state) override {
    const SwarmView<Real> swarm_view = view(swarm);
    spread(state.position, kPosition, swarm_view.tiles);
    spread(state.velocity, kVelocity, swarm_view.tiles);
    spread(state.best, kBest, swarm_view.tiles);
    std::ranges::copy(state.best_cost, swarm_view.best_costs);
    copy_leader(swarm_view, this->progress_[swarm].leader.particle);
  }

  // Runs `kernel(tiles, leader)` over the whole swarm, and returns the new leader.
  template <class Kernel>
  [[nodiscard]] Candidate<Real> sweep(Candidate<Real> leader, const Kernel& kernel) const {
    const auto share = [&](std::int64_t member, int members, Candidate<Real> best) {
      const auto last = static_cast<int>(layout_.tiles * (member + 1) / members);
      auto first = static_cast<int>(layout_.tiles * member / members);
      do {
        const int next = first + std::min(tiles_between_polls_, last - first);
        best = kernel(Tiles{first, next}, best);
        first = next;
      } while (first < last && !this->plan_.interrupted());
      return best;
    };
    if (!splits_swarms()) {
      return tiles_between_polls_ == layout_.tiles ? kernel(Tiles{0, layout_.tiles}, leader)
                                                   : share(0, 1, leader);
    }

    std::vector<Candidate<Real>> found(teammates_, leader);
#pragma omp parallel num_threads(teammates_)
    {
      [[maybe_unused]] const WithoutDenormals flushing;
      found[omp_get_thread_num()] = share(omp_get_thread_num(), omp_get_num_threads(), leader);
    }
    for (const Candidate<Real>& candidate : found) leader = better(leader, candidate);
    return leader;
  }

  void start_swarm(std::size_t swarm) override {
    [[maybe_unused]] const WithoutDenormals flushing;
    const SwarmView<Real> swarm_view = view(swarm);
    const auto start = [&](Tiles tiles, Candidate<Real> best) {
      return better(best, search_.start(swarm_view, tiles));
    };
    finish_iteration(swarm_view, sweep(Candidate<Real>::none(), start), this->progress_[swarm]);
  }

  void advance_swarm(std::size_t swarm, int iterations) override {
    [[maybe_unused]] const WithoutDenormals flushing;
    const SwarmView<Real> swarm_view = view(swarm);
    // A copy, because other threads write to the same cache line of the array.
    Progress<Real> progress = this->progress_[swarm];
    for (int i = 0; i < iterations && progress.running() && !this->plan_.interrupted(); ++i) {
      Candidate<Real> leader = sweep(progress.leader, [&](Tiles tiles, Candidate<Real> best) {
        return search_.step(swarm_view, tiles, progress.iteration + 1, progress.leader.particle,
                            best);
      });
      if (!swarm_view.reads_only_leader() && !this->plan_.interrupted()) {
        leader = sweep(leader, [&](Tiles tiles, Candidate<Real> best) {
          return search_.remember(swarm_view, tiles, best);
        });
      }
      finish_iteration(swarm_view, leader, progress);
    }
    this->progress_[swarm] = progress;
  }

  void copy_leader(const SwarmView<Real>& swarm_view, int particle) const {
    const Real* best = swarm_view.tiles + layout_.at(particle, 0, kBest);
    const std::size_t stride = layout_.at(0, 1, kPosition);
    for (int d = 0; d < this->form_.dimensions; ++d) swarm_view.leader[d] = best[d * stride];
  }

  void finish_iteration(const SwarmView<Real>& swarm_view, const Candidate<Real>& leader,
                        Progress<Real>& progress) const {
    if (beats(leader, progress.leader)) copy_leader(swarm_view, leader.particle);
    progress.finish_iteration(leader, this->rules_.stop);
  }

  const Kernels& kernels_;
  SearchKernels<Real> search_;
  Layout layout_;
  int teammates_;
  int tiles_between_polls_;
  std::unique_ptr<Real, AlignedDelete> swarms_;
  std::optional<formula::Bytecode> bytecode_;
  formula::Code code_{};
};

}  // namespace

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> found;
#ifdef SWARMFIT_HAS_AVX
  if (__builtin_cpu_supports("x86-64-v4")) found.push_back(&avx512::kKernels);
  if (__builtin_cpu_supports("x86-64-v3")) found.push_back(&avx2::kKernels);
#endif
  found.push_back(&baseline::kKernels);
  return found;
}

std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows, const Kernels& kernels) {
  return make_in_precision<SimdBackend>(plan, rows, kernels);
}

}  // namespace swarmfit::backends::simd
