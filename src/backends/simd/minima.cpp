#include "backends/simd/minima.hpp"

#include <functional>

#include "backends/simd/denormals.hpp"
#include "base/work_sharing.hpp"
#include "formula/bytecode.hpp"

namespace swarmfit::backends::simd {
namespace {

template <class Real>
class SimdMinima final : public MinimaBackend {
 public:
  SimdMinima(const MeritProblem& problem, const char* instruction_set, int lanes,
             void (*run_pack)(const MinimaJob<Real>&))
      : form_(problem.form),
        work_(problem.merit.work),
        bytecode_(*problem.merit.program),
        axes_(problem.unit_axes<Real>()),
        instruction_set_(instruction_set),
        lanes_(lanes),
        run_pack_(run_pack) {}

  void advance(const MinimaBatch& batch) override {
    const formula::Code code = bytecode_.code();
    const std::size_t packs = (batch.rules.particles - 1) / lanes_ + 1;
    const double work = work_ * batch.rules.evaluations * static_cast<double>(packs);
    run_epochs(batch, form_, [&](Population last, Population next) {
      const auto run_packs = [&](std::size_t from, std::size_t to) {
        const MeritPack<Real> merit{&code, form_, axes_.data(), descent_scratch(form_)};
        const WithoutDenormals flush;
        for (std::size_t pack = from; pack < to; ++pack) {
          run_pack_({merit, &batch.rules, last, next, static_cast<int>(pack) * lanes_});
        }
      };
      share_loop(packs, work, std::cref(run_packs));
    });
  }

  [[nodiscard]] std::string name() const override { return instruction_set_; }

 private:
  MeritForm form_;
  double work_;
  formula::Bytecode bytecode_;
  std::vector<UnitAxis<Real>> axes_;
  const char* instruction_set_;
  int lanes_;
  void (*run_pack_)(const MinimaJob<Real>&);
};

}  // namespace

std::unique_ptr<MinimaBackend> make_minima_backend(const MeritProblem& problem, Precision precision,
                                                   const Kernels& kernels) {
  constexpr ObjectiveKind kKind = ObjectiveKind::formula;
  if (precision == Precision::float32) {
    return std::make_unique<SimdMinima<float>>(problem, kernels.name, kernels.float32(kKind).lanes,
                                               kernels.minima_float32);
  }
  return std::make_unique<SimdMinima<double>>(problem, kernels.name, kernels.float64(kKind).lanes,
                                              kernels.minima_float64);
}

}  // namespace swarmfit::backends::simd
