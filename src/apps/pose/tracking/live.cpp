#include "apps/pose/tracking/live.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/pose/diagnosis.hpp"
#include "apps/pose/layouts.hpp"
#include "apps/refuse.hpp"
#include "runtime/pipeline.hpp"

namespace swarmfit::pose::tracking {
namespace {

// Beyond this, whoever has been away the longest is forgotten.
constexpr std::size_t kMostSubjects = 512;

class LiveFrames final : public runtime::ChunkedJob<FaceBlock> {
 public:
  LiveFrames(LandmarkSource& source, LiveTracker& tracker, const runtime::Observer& observer,
             const Delivery& deliver)
      : source_(source), tracker_(tracker), observer_(observer), deliver_(deliver) {}

  bool read(std::size_t most, FaceBlock& block) override {
    block.faces.clear();  // of what the tracker has filled in
    source_.take(most, block);
    source_.warn_of_faults(block);
    const std::size_t expected = source_.expected_faces();
    if (observer_.progress && block.first + 1 < expected) {
      observer_.progress(static_cast<double>(block.first) / static_cast<double>(expected));
    }
    return block.count > 0 && !observer_.is_interrupted();
  }

  runtime::Piece solve(FaceBlock& block) override {
    source_.decode(block);
    return tracker_.update(block.faces);
  }

  void write(FaceBlock& block, const runtime::Piece& piece) override {
    deliver_([&]() -> const Faces& { return block.faces; }, piece.rows, piece.statuses);
  }

 private:
  LandmarkSource& source_;
  LiveTracker& tracker_;
  const runtime::Observer& observer_;
  const Delivery& deliver_;
};

}  // namespace

LiveTracker::LiveTracker(LiveJob job) : job_(std::move(job)) { job_.options.live = true; }

void LiveTracker::set_up(int landmarks, const Faces& sample) {
  const auto is_seen = [](double x) { return std::isfinite(x) && x != 0; };
  const bool has_landmarks = std::ranges::any_of(sample.coordinates, is_seen);
  if (!has_landmarks && scene_ && landmarks == setup().landmarks) return;
  PoseOptions options = job_.options;
  if (has_landmarks) {
    const auto coordinates = [&] { return sample.coordinates; };
    options.normalized =
        options.normalized || readers::are_shares(job_.format, landmarks, coordinates);
    check_units(sample, options.normalized, job_.name);
  }
  auto scene =
      std::make_unique<LiveScene>(job_.model, options, landmarks, job_.name, sample, job_.settings);
  for (auto& [name, subject] : subjects_) subject.follower.reset();
  scene_ = std::move(scene);
  has_seen_landmarks_ = has_landmarks;
}

// One face can mislead, so the first few vote on whether five points are dlib's.
void LiveTracker::check_layout(const Faces& face) {
  constexpr std::size_t kVoters = 32;
  const bool is_whole =
      std::ranges::all_of(face.coordinates, [](double x) { return std::isfinite(x); });
  if (setup().landmarks != kFive || first_faces_.ids.size() == kVoters || !is_whole) return;
  const bool looked_so = look_like_dlib_five(first_faces_, kFive);
  append_faces(face, 0, 1, first_faces_);
  if (look_like_dlib_five(first_faces_, kFive) != looked_so) set_up(kFive, first_faces_);
}

LiveTracker::Subject& LiveTracker::subject_called(const std::string& person) {
  if (subjects_.size() == kMostSubjects && !subjects_.contains(person)) {
    const auto last_update = [](const auto& entry) { return entry.second.last_update; };
    subjects_.erase(std::ranges::min_element(subjects_, {}, last_update));
  }
  Subject& subject = subjects_[person];
  subject.last_update = updates_;
  return subject;
}

// Without a time, a frame comes as many frames after the last as its number says.
void LiveTracker::Subject::date(Faces& face) {
  face.frames.resize(1, not_a_number());
  face.times.resize(1, not_a_number());
  if (!std::isfinite(face.frames[0])) face.frames[0] = frame + 1;
  if (!std::isfinite(face.times[0])) {
    face.times[0] = known_time + (face.frames[0] - known_frame) / kFramesASecond;
  } else {
    known_time = face.times[0];
    known_frame = face.frames[0];
  }
  frame = face.frames[0];
}

checkpoint::Piece LiveTracker::update(Faces& face) {
  const auto landmarks = static_cast<int>(face.coordinates.size() / 2);
  // Units and layouts show only in a face that has landmarks.
  if (!has_seen_landmarks_) set_up(landmarks, face);
  if (landmarks != setup().landmarks) {
    refuse(job_.name, "this face has {} landmarks, and those before it had {}", landmarks,
           setup().landmarks);
  }
  check_layout(face);
  face.persons.resize(1, "0");
  Subject& subject = subject_called(face.persons[0]);
  subject.date(face);
  if (!subject.follower) subject.follower.emplace(*scene_);
  LiveFit fit = subject.follower->follow(face, updates_++);

  fit.record.resize(record_size(setup().polish.modes));
  checkpoint::Piece piece;
  piece.doubts = {fit.doubt};
  const FittedFaces fitted{.faces = &face,
                           .sightings = &fit.sighting,
                           .are_judged = true,
                           .records = fit.record,
                           .doubts = piece.doubts};
  host_.clear();
  piece.rows = pose_results(setup(), fitted, host_, piece.statuses);
  return piece;
}

search::Outcome track_live(LandmarkSource& source, LiveTracker& tracker,
                           const runtime::Context& context, const Delivery& deliver) {
  tracker.set_up(source.points(), source.peek(1));
  LiveFrames frames(source, tracker, context.observer, deliver);
  runtime::Pipeline(frames, context, 1, source.expected_faces()).run(Table());
  search::Outcome outcome = tracker.outcome();
  outcome.interrupted = context.observer.is_interrupted();
  return outcome;
}

}  // namespace swarmfit::pose::tracking
