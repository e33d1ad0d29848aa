#include "backends/simd/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/simd/denormals.hpp"
#include "base/text.hpp"
#include "base/work_sharing.hpp"
#include "formula/bytecode.hpp"

namespace swarmfit::backends::simd {
namespace {

class SimdRows final : public RowBackend {
 public:
  SimdRows(const MeritProblem& problem, int threads, const Kernels& kernels)
      : program_(problem.merit.program),
        form_(problem.form),
        bytecode_(*program_),
        axes_(problem.unit_axes<double>()),
        threads_(threads),
        lanes_(kernels.float64(ObjectiveKind::formula).lanes),
        kernels_(kernels) {}

  void search(const RowBatch& batch) override {
    // Threads that took single tasks would fight over cache lines, and with large shares they
    // would not end together.
    constexpr int kLargestGrain = 32;
    constexpr int kGrainsOfAThread = 64;
    const int threads = std::min((batch.count - 1) / lanes_ + 1, threads_);
    const int grain = std::clamp(batch.count / (threads * kGrainsOfAThread), 1, kLargestGrain);
    const formula::Code code = bytecode_.code();
    int taken = 0;
    run_tasks(threads, threads, [&](std::size_t /*thread*/) {
      const WithoutDenormals flush;
      kernels_.search_rows(
          {{&code, form_, axes_.data(), descent_scratch(form_)}, &batch, &taken, grain});
    });
  }

  [[nodiscard]] std::size_t width() const override { return std::size_t{1} * lanes_ * threads_; }
  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ({}, {})", kernels_.name, counted(threads_, "thread"));
  }

 private:
  std::shared_ptr<const formula::Program> program_;
  MeritForm form_;
  formula::Bytecode bytecode_;
  std::vector<UnitAxis<double>> axes_;
  int threads_;
  int lanes_;
  const Kernels& kernels_;
};

}  // namespace

std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem, int threads,
                                             const Kernels& kernels) {
  return std::make_unique<SimdRows>(problem, threads, kernels);
}

}  // namespace swarmfit::backends::simd
