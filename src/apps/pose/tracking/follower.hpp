// Follows one person through live frames. A frame starts from the last pose, on a model with the
// identity so far built in. The driver searches afresh only where that fails, or after a loss.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "apps/pose/chunk.hpp"
#include "apps/pose/tracking/channels.hpp"
#include "apps/pose/tracking/motion_filter.hpp"

namespace swarmfit::pose::tracking {

inline constexpr double kFramesASecond = 30;  // where no times are given

// What all people in front of one camera share.
struct LiveScene {
  LiveScene(const Model& model, const PoseOptions& options, int landmarks, const std::string& name,
            const Faces& sample, Settings settings);

  PoseSetup setup;
  PoseSetup by_rotation;  // the same, with a search whose particle is just the angles
  Plan plan;
  ChunkSolver solver;
  std::vector<double> row;
};

struct LiveFit {
  Sighting sighting;  // with the final status
  std::vector<double> record;
  Doubt doubt = Doubt::none;
};

class Follower {
 public:
  explicit Follower(LiveScene& scene) : scene_(scene) {}

  // The face has a time. Its `number` picks the draws of a search.
  LiveFit follow(const Faces& face, std::size_t number);

 private:
  // What is known of the person since the last cut.
  struct Shot {
    explicit Shot(const PoseSetup& setup);

    IdentityEquations identity;
    std::optional<Person> person;
    std::array<MotionFilter, kChannels> filters;
    Frame measured;              // at the last frame that the identity learnt from
    double measured_spread = 0;  // the sum of its angles' variances
    Channels angles{};           // the last ones, with all their whole turns
    std::vector<double> last;    // the last frame's own record
    double time = 0;
    double usual_miss = 0;
    std::optional<double> usual_speed;  // in degrees a second, with the noise
    std::size_t frames = 0;
  };

  LiveFit search(const Faces& face, std::size_t number);
  void begin_shot(const Faces& face, const LiveFit& alone);
  [[nodiscard]] bool continues(const Shot& shot, const FrameFit& fit, double time,
                               double most_miss) const;
  // Learns from the fit, filters its pose, and leaves it with a record of the job's setup.
  void advance(Shot& shot, FrameFit& fit, double time);

  LiveScene& scene_;
  std::optional<Shot> shot_;
  bool is_lost_ = false;
};

}  // namespace swarmfit::pose::tracking
