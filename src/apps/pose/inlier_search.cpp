// The second search of faces whose landmarks are mostly wrong. A robust loss takes the noise from
// the median error, and fails once that is an outlier's. So a stage selects the landmarks that
// agree (portable/models/pose_consensus.hpp), and the usual search runs on those alone.
#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/pose/chunk.hpp"
#include "portable/models/pose_consensus.hpp"

namespace swarmfit::pose {
namespace {

// With fewer landmarks, a part of them proves nothing.
constexpr int kFewestToSelectFrom = 6;
constexpr int kSamplesForAMajority = 64;
constexpr double kSwappedGain = 1.3;  // a profile scores about the same either way
constexpr double kWorkToSelect = 1e6;
// A consensus that is less significant may be chance.
constexpr double kLeastSignificance = 5;
// If there are more near misses to an inlier, the landmarks are all noisy, and not partly wrong.
constexpr double kMostNearMisses = 0.5;
// A fit that is not this many times as good as the first has only dropped what the model cannot
// fit.
constexpr double kClearGain = 2;
constexpr double kSpreadOfARadius = 0.7;  // a model's, as its landmarks show it in an image

}  // namespace

class ChunkSolver::InlierSearch {
 public:
  InlierSearch(ChunkSolver& solver, std::vector<int> faces)
      : solver_(solver),
        setup_(solver.setup_),
        executor_(solver.executor_),
        sightings_(solver.packed_.sightings),
        settles_early_(solver.settles_early_),
        faces_(std::move(faces)) {}

  InlierSearch(const InlierSearch&) = delete;
  InlierSearch& operator=(const InlierSearch&) = delete;
  ~InlierSearch() { solver_.settles_early_ = settles_early_; }

  // Returns false if an interrupt came.
  bool run() {
    kept_ = executor_.allocate<unsigned char>(faces_.size() * setup_.points());
    if (setup_.has_front) drop_swapped_faces();
    if (faces_.empty()) return true;
    const std::vector<Fit> first_fits = fits();
    const std::vector<Consensus> before = select(records());
    // Few landmarks may fit a wrong pose too, so each face gets all its restarts.
    solver_.settles_early_ = false;
    select({});
    if (!search_kept()) return false;
    // The fitted pose and shape tell inliers apart better than a sample did.
    const std::vector<Consensus> after = select(records());
    if (!search_kept()) return false;

    for (std::size_t i = 0; i < faces_.size(); ++i)
      decide(faces_[i], first_fits[i], before[i], after[i]);
    return true;
  }

 private:
  struct Fit {
    Sighting sighting;
    Effort effort;
    std::vector<double> record;
  };

  [[nodiscard]] std::vector<Fit> fits() const {
    std::vector<Fit> fits;
    for (const int face : faces_) {
      const std::span<const double> record = solver_.best(face);
      fits.push_back({sightings_[face], solver_.effort(face), {record.begin(), record.end()}});
    }
    return fits;
  }

  [[nodiscard]] std::vector<double> records() const {
    std::vector<double> records;
    for (const int face : faces_)
      std::ranges::copy(solver_.best(face), std::back_inserter(records));
    return records;
  }

  void restore(int face, const Fit& fit) {
    sightings_[face] = fit.sighting;
    solver_.effort(face) = fit.effort;
    std::ranges::copy(fit.record, solver_.best(face).begin());
  }

  void repack(const int* sources, const unsigned char* kept) {
    PackFaces stage = solver_.packed_.stage;
    if (sources != nullptr) stage.sources = sources;
    stage.picks = executor_.upload(faces_);
    stage.kept = kept;
    repack_faces(stage, faces_.size(), executor_, sightings_);
  }

  // With left and right swapped, the middle of a face still agrees on a pose, and a wrong one.
  void drop_swapped_faces() {
    const std::vector<int> sources = setup_.swapped_sources();
    const std::vector<Consensus> swapped =
        select({}, kSamplesForAMajority, executor_.upload(sources));
    const std::vector<Consensus> stated = select({}, kSamplesForAMajority);
    std::vector<int> rest;
    for (std::size_t i = 0; i < faces_.size(); ++i) {
      const bool is_swapped = 2 * swapped[i].inliers > sightings_[faces_[i]].points &&
                              swapped[i].score > kSwappedGain * stated[i].score;
      if (!is_swapped) rest.push_back(faces_[i]);
    }
    faces_ = std::move(rest);
  }

  // Marks the landmarks that agree with each face's record, or else with its best sample.
  std::vector<Consensus> select(const std::vector<double>& records, int samples = kMostSamples,
                                const int* sources = nullptr) {
    repack(sources, nullptr);
    SelectInliers stage = selection_of(setup_, executor_);
    stage.samples = samples;
    stage.stream = search::restart_stream(solver_.plan().seed, solver_.first(), 0);
    stage.picks = executor_.upload(faces_);
    stage.rows = solver_.packed_.stage.rows;
    stage.records = executor_.upload(records);
    stage.kept = kept_;
    stage.found = executor_.allocate<Consensus>(faces_.size());
    executor_.run(stage, faces_.size(), records.empty() ? kWorkToSelect : 0);
    std::vector<Consensus> found(faces_.size());
    executor_.download(stage.found, std::span(found));
    executor_.wait();
    return found;
  }

  bool search_kept() {
    repack(nullptr, kept_);
    return solver_.solve_again(faces_);
  }

  void decide(int face, const Fit& first_fit, const Consensus& before, const Consensus& after) {
    // The inliers may be a small part of the face, whose size is what errors are judged by.
    sightings_[face].radius = std::max(sightings_[face].radius, kSpreadOfARadius * after.radius);
    const Status status = solver_.status(face);
    const double outliers = first_fit.sighting.points - after.inliers;
    const bool is_clear =
        after.significance > kLeastSignificance &&
        kClearGain * solver_.best(face)[kTypicalMiss] < first_fit.record[kTypicalMiss] &&
        after.near_misses <= kMostNearMisses * std::min(after.inliers, outliers);
    if (is_clear && status > Status::poor_fit) return;
    constexpr double kFreeHits = 3;  // which any pose has
    const bool hits_more =
        after.score - kFreeHits > kClearGain * std::max(before.score - kFreeHits, 0.5);
    if (is_solved(status) && hits_more && after.near_misses < after.inliers) {
      sightings_[face].status = Status::poor_fit;
    } else {
      restore(face, first_fit);
    }
  }

  ChunkSolver& solver_;
  const PoseSetup& setup_;
  backends::Executor& executor_;
  std::vector<Sighting>& sightings_;
  bool settles_early_;
  std::vector<int> faces_;
  unsigned char* kept_ = nullptr;
};

bool ChunkSolver::search_for_inliers() {
  if (!seeks_inliers_ || is_out_of_time()) return true;
  std::vector<int> poor;
  for (std::size_t face = 0; face < count(); ++face) {
    if (packed_.sightings[face].points >= kFewestToSelectFrom && status(face) == Status::poor_fit) {
      poor.push_back(static_cast<int>(face));
    }
  }
  if (poor.empty()) return true;
  if (!InlierSearch(*this, std::move(poor)).run()) return false;
  judged_ = executor_.upload(packed_.sightings);
  return true;
}

}  // namespace swarmfit::pose
