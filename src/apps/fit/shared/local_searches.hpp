// Searches the curves' own parameters on the job's device, with the shared ones held.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "apps/fit/programs.hpp"
#include "apps/fit/shared/joint_fit.hpp"
#include "apps/fit/single_searches.hpp"

namespace swarmfit::fit {

// For a model that has local parameters. Its functions return false if an interrupt came.
class LocalSearches {
 public:
  LocalSearches(const Setup& whole, std::shared_ptr<const Samples> samples,
                const runtime::Context& context);

  // Whether a curve may have more than one minimum in them.
  [[nodiscard]] bool is_global() const { return held_.model.searched() > 0; }

  // A few searches give each curve of a sample its start.
  bool start(JointFit& joint);
  // As many as a job of these curves would have. A curve takes the result if it is better, or if it
  // was left out. `improves` says whether one did.
  bool search(JointFit& joint, std::span<Doubt> doubts, std::span<Effort> efforts, bool& improves);

  [[nodiscard]] Timing timing() const;

 private:
  void hold(JointFit& joint);
  void adopt(JointFit& joint, std::size_t i, std::span<const double> record) const;

  const Setup& whole_;
  std::shared_ptr<const Samples> samples_;
  runtime::Context context_;
  Setup held_;
  ElementValues whole_values_;
  ElementValues held_values_;
  OpenCurves open_;
  search::SwarmRunner runner_;
  SingleSearches singles_;
  Timing of_chunks_;
};

}  // namespace swarmfit::fit
