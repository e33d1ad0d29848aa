// Where a job's swarms of minima run. Nothing is made until a swarm needs it, so an easy problem
// pays neither for a second gradient program nor for starting a GPU.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "backends/gpu_choice.hpp"
#include "backends/minima_backend.hpp"
#include "methods/method.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// Any thread may call its members.
class MinimaDevices {
 public:
  // The device and the precision may both be automatic.
  MinimaDevices(const Objective& objective, Device device, Precision precision)
      : objective_(objective), device_(device), precision_(precision) {}

  // `is_long` says that the search is worth a GPU's start, and `doubts_float32` that float64 should
  // have a try. Neither overrules the job.
  [[nodiscard]] GradientOffer offer(bool is_long, bool doubts_float32);
  void advance(const GradientOffer& where, const MinimaBatch& batch);

  // Empty unless a swarm has run on a GPU.
  [[nodiscard]] std::string gpu_name();
  // Why a GPU was passed over. Ask it only once the search has ended.
  [[nodiscard]] const std::string& warning() const { return gpu_.warning; }

 private:
  const std::optional<MeritProblem>& problem();
  bool has_gpu();
  backends::MinimaBackend& backend(const GradientOffer& where);

  const Objective& objective_;
  Device device_;
  Precision precision_;

  std::once_flag has_problem_;
  std::optional<MeritProblem> problem_;
  std::once_flag has_surveyed_;
  backends::GpuChoice gpu_;
  std::mutex mutex_;
  std::map<std::pair<DeviceKind, Precision>, std::unique_ptr<backends::MinimaBackend>> backends_;
};

}  // namespace swarmfit::minimization
