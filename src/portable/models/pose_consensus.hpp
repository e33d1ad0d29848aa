// Finds the landmarks that agree on one pose, when most of a face's are wrong. It samples poses
// from three landmarks each (Fischler and Bolles, 1981), and scores them by a truncated square
// (Torr and Zisserman, 2000). Besides what pose_packing.hpp needs of a team, it calls
// Team::greatest(number).
#pragma once

#include "portable/models/pose_packing.hpp"
#include "portable/models/pose_polish.hpp"
#include "portable/models/three_point_pose.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::pose {

inline constexpr int kMostSamples = 4096;

// How well a face's landmarks agree with a pose.
struct Consensus {
  double score = 0;        // 1 for each landmark that is hit, falling to 0 at the tolerance
  double radius = 0;       // the model's, in pixels
  double inliers = 0;      // within the tolerance
  double near_misses = 0;  // beyond it, but within twice as much
  // Minus the logarithm of how many such agreements chance would give (Moisan and Stival, 2004).
  double significance = 0;
};

// The stage that selects the inliers of some faces of a chunk: see backends/executor.hpp.
struct SelectInliers {
  static constexpr bool kHasTeams = true;

  Form form;
  int modes;
  const double* constants;
  Vector3<double> centroid;
  double model_radius;
  Array<Range, kShape> bounds;

  int samples = kMostSamples;  // or fewer
  Stream stream{};             // of the chunk's first face
  const int* picks = nullptr;
  const double* rows = nullptr;  // of the whole chunk
  // These three are for each pick. Without records, the stage samples its own pose.
  const double* records = nullptr;
  unsigned char* kept = nullptr;  // for each model point
  Consensus* found = nullptr;

  template <class Team>
  SWARMFIT_MATH void run(int pick) const;
};

template <class Team>
class InlierSelector {
 public:
  SWARMFIT_MATH InlierSelector(const SelectInliers& job, int face)
      : job_(job),
        row_(job.rows + static_cast<long long>(face) * job.form.row_size()),
        stream_{job.stream.seed, job.stream.row + static_cast<Uint32>(face)},
        focal_(row_[kFocalScale]),
        step_((job.form.terms - 1) / kMostScored + 1) {
    const Range& focal = job.bounds[kFocal];
    if (focal.width() > 0) focal_ = square_root(focal.lower * focal.upper);
    largest_radius_ = kLargestRadius * spread();
  }

  // It samples until a better pose is unlikely to have been missed.
  [[nodiscard]] SWARMFIT_MATH View<double> best_sample() const {
    constexpr double kHypotheses = 2.0 * kMostSamples;
    constexpr double kScoreSteps = 1024;
    double best = 0;  // the score, with the number of its hypothesis in the low digits
    for (int first = 0; first < job_.samples; first += kSamplesAtOnce) {
      const double to_beat = best / kHypotheses / kScoreSteps;
      Team::each(2 * kSamplesAtOnce, [&](int i) {
        const View<double> view = hypothesis(2 * first + i);
        const double steps = round_down(quick_score(view, to_beat) * kScoreSteps);
        const double key = steps * kHypotheses + (2 * first + i);
        if (key > best && is_allowed(view)) best = key;
      });
      best = Team::greatest(best);
      const double share = best / kHypotheses / kScoreSteps * step_ / row_[kPoints];
      if (share * share * share * (first + kSamplesAtOnce) > kCleanSamples) break;
    }
    return hypothesis(static_cast<int>(SWARMFIT_LIBM(fmod)(best, kHypotheses)));
  }

  // `x` has the parameters, of which only the first `modes` modes are read.
  SWARMFIT_MATH Consensus select(const View<double>& view, const double* x, int modes,
                                 unsigned char* kept) const {
    const double tolerance = tolerance_of(view);
    Consensus found;
    double squares = 0;
    Team::each(job_.form.terms, [&](int i) {
      const double error =
          is_seen(i) ? error_of(view, shaped<double>(point(i), x, modes), i) / square(tolerance)
                     : infinity<double>();
      kept[i] = error < 1 ? 1 : 0;
      found.inliers += kept[i];
      found.near_misses += error >= 1 && error < 4 ? 1 : 0;
      squares += error < 1 ? error : 0;
    });
    found.inliers = Team::total(found.inliers);
    found.near_misses = Team::total(found.near_misses);
    squares = Team::total(squares);
    found.radius = tolerance / kTolerance;
    found.score = found.inliers - squares;
    found.significance = significance(found.inliers, squares * square(tolerance));
    return found;
  }

 private:
  static constexpr int kSamplesAtOnce = 64;
  // Noise spoils most samples of three right landmarks, so it takes this many to meet a good one.
  static constexpr double kCleanSamples = 10;
  static constexpr int kMostScored = 128;  // landmarks, so that a dense model takes no longer
  // A share of the model's radius in the image. It covers a shape that is not the mean one.
  static constexpr double kTolerance = 0.2;
  // A pose that is much larger than the landmarks' spread would tolerate any of them.
  static constexpr double kLargestRadius = 2;
  static constexpr double kAngleSlack = 20;  // degrees by which a rough pose may pass a bound

  [[nodiscard]] SWARMFIT_MATH Strided<double> point(int i) const {
    return {job_.constants + i, job_.form.stride};
  }
  [[nodiscard]] SWARMFIT_MATH Strided<double> observed(int i) const {
    return {row_ + job_.form.header + i, job_.form.stride};
  }
  [[nodiscard]] SWARMFIT_MATH bool is_seen(int i) const { return observed(i)[kWeight] != 0; }

  // The row's own radius is a median, which would shrink to a heap of wrong landmarks.
  [[nodiscard]] SWARMFIT_MATH double spread() const {
    const auto mean = [&](const auto& f) {
      const auto of_seen = [&](int i) {
        return is_seen(i) ? f(observed(i)[kU], observed(i)[kV]) : 0;
      };
      return Team::sum(job_.form.terms, of_seen) / row_[kPoints];
    };
    const Point2 centre{mean([](double u, double) { return u; }),
                        mean([](double, double v) { return v; })};
    return square_root(
        mean([&](double u, double v) { return squared_length(Point2{u, v} - centre); }));
  }

  [[nodiscard]] SWARMFIT_MATH double error_of(const View<double>& view, const Vector3<double>& at,
                                              int i) const {
    return miss(transform(view.translation, view.rotation, at), view.focal, observed(i)).squared();
  }

  [[nodiscard]] SWARMFIT_MATH double radius_of(const View<double>& view) const {
    return job_.model_radius * view.focal *
           nearness(transform(view.translation, view.rotation, job_.centroid));
  }
  [[nodiscard]] SWARMFIT_MATH double tolerance_of(const View<double>& view) const {
    return kTolerance * lesser(radius_of(view), largest_radius_);
  }

  // Each sample of three landmarks gives two.
  [[nodiscard]] SWARMFIT_MATH View<double> hypothesis(int number) const {
    const auto words = draw(stream_, static_cast<Uint32>(number / 2), kConsensusQuad, 0);
    Array<Vector3<double>, 3> points{};
    Array<Vector3<double>, 3> rays{};
    for (int k = 0; k < 3; ++k) {
      int i = pick(words[k], job_.form.terms);
      for (int attempt = 0; !is_seen(i); ++attempt) {
        i = pick(remix(words[k], attempt), job_.form.terms);
      }
      points[k] = vector_at(point(i), 0);
      rays[k] = {observed(i)[kU], observed(i)[kV], focal_};
    }
    return three_point_pose(points, rays, number % 2 == 0 ? 1 : -1);
  }

  [[nodiscard]] SWARMFIT_MATH double quick_score(const View<double>& view, double to_beat) const {
    if (!is_number(view.translation.z) || radius_of(view) > largest_radius_) return 0;
    const double per_tolerance = 1 / square(tolerance_of(view));
    double score = 0;
    // It takes every third landmark in turn, and gives up on a pose that is far behind.
    constexpr int kParts = 3;
    constexpr double kLuck = 6;  // a third of a small score may well be nothing
    for (int part = 0; part < kParts; ++part) {
      if (score < (to_beat - kLuck) * part / (1.5 * kParts)) return 0;
      for (int i = part * step_; i < job_.form.terms; i += kParts * step_) {
        const double error = error_of(view, vector_at(point(i), 0), i) * per_tolerance;
        score += is_seen(i) ? greater(1 - error, 0.0) : 0;
      }
    }
    return score;
  }

  [[nodiscard]] SWARMFIT_MATH bool is_allowed(const View<double>& view) const {
    const Angles angles = angles_of(view.rotation);
    const auto allows = [&](int parameter, double angle) {
      const Range& range = job_.bounds[parameter];
      return range.width() >= 360 ||
             magnitude(SWARMFIT_LIBM(remainder)(angle - (range.lower + range.upper) / 2, 360.0)) <=
                 range.width() / 2 + kAngleSlack;
    };
    return allows(kYaw, angles.yaw) && allows(kRoll, angles.roll);
  }

  // A wrong landmark is taken to lie anywhere within the spread of all of them.
  [[nodiscard]] SWARMFIT_MATH double significance(double inliers, double squares) const {
    constexpr double kFitted = 3;  // landmarks that any pose can hit
    if (inliers <= kFitted) return 0;
    const double points = row_[kPoints];
    const double area = 2 * squares / (inliers - kFitted);
    const double chance = clamp(area / (2 * square(row_[kRadius])), 1e-12, 1.0);
    // The logarithm of the ways to choose the inliers, and the sample among them.
    const auto entropy = [&](double part) { return part * logarithm(points / greater(part, 1.0)); };
    const double choices =
        entropy(inliers) + entropy(points - inliers) + kFitted * logarithm(inliers);
    return -(inliers - kFitted) * logarithm(chance) - choices;
  }

  const SelectInliers& job_;
  const double* row_;
  Stream stream_;
  double focal_;
  int step_;
  double largest_radius_ = 0;
};

template <class Team>
SWARMFIT_MATH void SelectInliers::run(int pick) const {
  const InlierSelector<Team> selector(*this, picks[pick]);
  unsigned char* const own = kept + static_cast<long long>(pick) * form.terms;
  Consensus consensus;
  if (records == nullptr) {
    consensus = selector.select(selector.best_sample(), nullptr, 0, own);
  } else {
    const double* x = records + static_cast<long long>(pick) * record_size(modes) + kParameters;
    consensus = selector.select(view_of(x), x, modes, own);
  }
  Team::each(1, [&](int) { found[pick] = consensus; });
}

}  // namespace swarmfit::pose
