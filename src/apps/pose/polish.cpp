// Picks the team that polishes a face: one scalar thread, SIMD lanes or a warp.
#include "apps/pose/polish.hpp"

#include <cstring>

#include "backends/reference/team.hpp"
#include "base/cache_line.hpp"
#include "cuda/polisher.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

class FacePolish final : public RowPolish {
 public:
  explicit FacePolish(const Polish& settings) : settings_(settings) {}

  [[nodiscard]] std::size_t record_size() const override { return polished_size(settings_); }

  // Each landmark's derivatives and their products, then a Cholesky factorization.
  [[nodiscard]] double work(const Problem& problem) const override {
    const double size = kShape + settings_.modes;
    return problem.form.stride * (300 + size * (size + 20)) + size * size * (size + 60) / 3;
  }

  [[nodiscard]] CpuPolisher on_cpu(const Problem& problem,
                                   const backends::simd::Kernels* kernels) const override {
    // A vector that straddles two cache lines takes twice as long to load.
    const std::size_t bytes = std::span(problem.constants).size_bytes();
    std::vector<CacheLine> lines(bytes / sizeof(CacheLine) + 1);
    std::memcpy(lines.data(), problem.constants.data(), bytes);
    return [this, &problem, kernels, lines](const double* row, const double* leader,
                                            int evaluations, double* record) {
      const auto* constants = reinterpret_cast<const double*>(lines.data());
      polish_face(kernels,
                  {&problem.form, &settings_, constants, row, leader, evaluations, record});
    };
  }

  [[nodiscard]] GpuPolisher on_gpu(const Problem& problem, const gpu::Gpu& gpu,
                                   std::size_t /*capacity*/) const override {
    return gpu::make_face_polisher(problem.form, settings_, gpu);
  }

 private:
  Polish settings_;
};

}  // namespace

void polish_face(const backends::simd::Kernels* kernels, const backends::simd::FaceJob& job) {
  if (kernels != nullptr) {
    kernels->polish_face(job);
    return;
  }
  using Scalar = Polisher<backends::reference::Team>;
  const auto& [form, settings, constants, row, leader, evaluations, record] = job;
  backends::reference::Team team;
  std::vector<double> scratch(Scalar::scratch_size(*form, *settings));
  Scalar(team, *form, *settings, constants, scratch.data()).run(row, leader, evaluations, record);
}

std::shared_ptr<const RowPolish> make_face_polish(const Polish& settings) {
  return std::make_shared<FacePolish>(settings);
}

}  // namespace swarmfit::pose
