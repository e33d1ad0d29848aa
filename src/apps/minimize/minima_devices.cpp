#include "apps/minimize/minima_devices.hpp"

#include "backends/devices.hpp"
#include "formula/program.hpp"

namespace swarmfit::minimization {

const std::optional<MeritProblem>& MinimaDevices::problem() {
  std::call_once(has_problem_, [&] { problem_ = objective_.merit(); });
  return problem_;
}

bool MinimaDevices::has_gpu() {
  std::call_once(has_surveyed_, [&] {
    const bool needs_float64 =
        precision_ == Precision::float64 ||
        (precision_ == Precision::automatic && !problem().value().suits_float32);
    gpu_ =
        backends::choose_gpu_for_descents(needs_float64 ? Precision::float64 : Precision::float32);
  });
  return gpu_.is_taken;
}

GradientOffer MinimaDevices::offer(bool is_long, bool doubts_float32) {
  const std::optional<MeritProblem>& merit = problem();
  if (!merit) return {};
  const bool moves = device_.kind == DeviceKind::automatic && is_long &&
                     merit->merit.program->nodes.size() <= backends::kMostNodesWorthCompiling;
  const bool on_gpu = merit->form.dimensions <= backends::kMostDimensionsOnGpu &&
                      (device_.kind == DeviceKind::cuda || (moves && has_gpu()));
  return {.work = merit->step_work(),
          .constraints = merit->form.constraints,
          .on_gpu = on_gpu,
          .is_float32 = precision_ == Precision::automatic ? merit->suits_float32 && !doubts_float32
                                                           : precision_ == Precision::float32};
}

backends::MinimaBackend& MinimaDevices::backend(const GradientOffer& where) {
  // A swarm that began on a GPU may go on where there is none, on another rank or after a resume.
  Device device = device_;
  if (device.kind == DeviceKind::automatic || device.kind == DeviceKind::cuda) {
    device.kind = where.on_gpu && (device.kind == DeviceKind::cuda || has_gpu()) ? DeviceKind::cuda
                                                                                 : DeviceKind::cpu;
  }
  const Precision precision = where.is_float32 ? Precision::float32 : Precision::float64;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<backends::MinimaBackend>& made = backends_[{device.kind, precision}];
  if (!made) made = backends::make_minima_backend(problem().value(), device, precision);
  return *made;
}

void MinimaDevices::advance(const GradientOffer& where, const MinimaBatch& batch) {
  backend(where).advance(batch);
}

std::string MinimaDevices::gpu_name() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, made] : backends_) {
    if (made && key.first == DeviceKind::cuda) {
      return made->name();
    }
  }
  return {};
}

}  // namespace swarmfit::minimization
