// Live video: each frame gets its result at once, from itself and from those before it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/tracking/follower.hpp"

namespace swarmfit::pose::tracking {

// All that a pose job says, apart from its landmarks.
struct LiveJob {
  std::string name;  // of the landmarks, for messages
  Model model;
  PoseOptions options;
  readers::LandmarkFormat format = readers::LandmarkFormat::automatic;
  Settings settings;
};

// Its members throw InputError.
class LiveTracker {
 public:
  explicit LiveTracker(LiveJob job);

  // For faces with so many landmarks. The first face that has any does it again.
  void set_up(int landmarks, const Faces& sample = {});

  // These two are for after that.
  [[nodiscard]] const PoseSetup& setup() const { return scene_->setup; }
  [[nodiscard]] search::Outcome outcome() const { return scene_->solver.outcome(); }

  // Takes one face, and fills in its frame, time and person where it has none.
  checkpoint::Piece update(Faces& face);

 private:
  struct Subject {
    std::optional<Follower> follower;
    std::size_t last_update = 0;
    double frame = -1;
    // Of the last frame that came with a time.
    double known_frame = 0;
    double known_time = 0;

    void date(Faces& face);
  };

  void check_layout(const Faces& face);
  Subject& subject_called(const std::string& person);

  LiveJob job_;
  std::unique_ptr<LiveScene> scene_;
  bool has_seen_landmarks_ = false;
  Faces first_faces_;  // if they have five landmarks
  std::map<std::string, Subject> subjects_;
  std::size_t updates_ = 0;
  backends::Executor host_;
};

// Takes the source's faces through the tracker, one at a time.
search::Outcome track_live(LandmarkSource& source, LiveTracker& tracker,
                           const runtime::Context& context, const Delivery& deliver);

}  // namespace swarmfit::pose::tracking
