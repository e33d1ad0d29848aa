#include "apps/minimize/relaxed_rows.hpp"

#include <utility>

#include "backends/devices.hpp"

namespace swarmfit::minimization {

std::unique_ptr<RelaxedRows> RelaxedRows::make(const Objective& objective, Device device) {
  std::optional<Relaxation> relaxation = objective.relaxation();
  return relaxation ? std::make_unique<RelaxedRows>(*std::move(relaxation), device) : nullptr;
}

// A tree is seldom wide enough to pay for starting a GPU, so only a job that asks for one gets it.
RelaxedRows::RelaxedRows(Relaxation relaxation, Device device)
    : relaxation_(std::move(relaxation)), device_(device) {
  const MeritProblem& problem = relaxation_.problem;
  const bool on_gpu =
      device.kind == DeviceKind::cuda && problem.form.dimensions <= backends::kMostDimensionsOnGpu;
  if (!on_gpu && device.kind != DeviceKind::reference) device_ = {DeviceKind::cpu};
  offer_ = {.work = problem.step_work(),
            .constraints = problem.form.constraints,
            .on_gpu = on_gpu,
            .ladders = static_cast<int>(relaxation_.ladders.size()),
            .patterns = 1};
  for (const Ladder& ladder : relaxation_.ladders) offer_.patterns *= ladder.rungs();
}

std::int64_t RelaxedRows::advance(Branching& method) {
  const RowBatch batch = method.ask(relaxation_);
  std::unique_lock lock(mutex_);
  if (!backend_) backend_ = backends::make_row_backend(relaxation_.problem, device_, 1);
  // Only a GPU's back end has buffers of its own.
  if (!offer_.on_gpu) lock.unlock();
  if (batch.count > 0) backend_->search(batch);
  return method.tell(relaxation_);
}

}  // namespace swarmfit::minimization
