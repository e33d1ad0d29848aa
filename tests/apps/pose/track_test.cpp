#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <memory>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "apps/pose/solver.hpp"
#include "apps/pose/tracking/person.hpp"
#include "formats/text_table.hpp"
#include "swarmfit/error.hpp"
#include "tests/support/clips.hpp"

namespace swarmfit::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

SWARMFIT_ON_EACH_DEVICE(Video);

pose::TruePose still(double /*frame*/) { return {{20, -10, 5}, {60, -30, 600}}; }

pose::TruePose shaking(double frame) {
  return {{35 * std::sin(frame / 2), 15 * std::sin(frame / 3), 10 * std::cos(frame / 2.5)},
          {80 * std::sin(frame / 4), 20, 600 + 80 * std::cos(frame / 5)}};
}

pose::PoseOptions tracking() {
  pose::PoseOptions options = scene_camera();
  options.track = true;
  return options;
}

Solved track(const pose::Scene& clip, const Settings& settings,
             const pose::PoseOptions& options = tracking()) {
  return solve_faces(clip.faces, pose::readers::built_in_face(), options, settings);
}

// Both are root mean squares in degrees: from the truth, and from the frame before.
double error_of(const Solved& solved, const pose::Scene& clip) {
  double sum = 0;
  for (std::size_t row = 0; row < clip.truth.size(); ++row) {
    sum += square(degrees_off(solved, row, clip.truth[row].angles));
  }
  return std::sqrt(sum / static_cast<double>(clip.truth.size()));
}

double jitter_of(const Solved& solved) {
  double sum = 0;
  for (std::size_t row = 1; row < solved.outcome.rows; ++row) {
    sum += square(degrees_off(solved, row - 1,
                              {solved.number("yaw_deg", row), solved.number("pitch_deg", row),
                               solved.number("roll_deg", row)}));
  }
  return std::sqrt(sum / static_cast<double>(solved.outcome.rows - 1));
}

// Its rotation is Rx Ry Rz, in radians.
std::vector<Angles> openface_angles(const std::filesystem::path& file) {
  formats::TextTable table(file, [](const auto& names) { return names.size() > 100 ? 1 : 0; });
  std::vector<Angles> angles;
  formats::Cells cells;
  for (const formats::Row& row : table.next(1000)) {
    table.split(row, cells);
    const auto degrees = [&](const char* name) {
      return table.number(cells[table.column(name).value()]).value() / kRadiansPerDegree;
    };
    const auto first = rotation_of(0.0, degrees("pose_rx"), 0.0);
    const auto rest = rotation_of(degrees("pose_ry"), 0.0, degrees("pose_rz"));
    angles.push_back(
        angles_of({rotate(first, rest.x), rotate(first, rest.y), rotate(first, rest.z)}));
  }
  return angles;
}

TEST_P(Video, HalvesTheJitterOfAStillHead) {
  const pose::Scene clip = generate_clip(pose::readers::built_in_face(), {.motion = still});
  const Solved tracked = track(clip, settings);
  const double untracked_jitter = jitter_of(track(clip, settings, scene_camera()));
  RecordProperty("untracked", std::to_string(untracked_jitter));
  RecordProperty("tracked", std::to_string(jitter_of(tracked)));
  EXPECT_LT(jitter_of(tracked), untracked_jitter / 2);
  EXPECT_THAT(tracked.texts.at("status"), Each("ok"));
  EXPECT_EQ(tracked.number("frame", 7), 7);
}

TEST_P(Video, DoesNotRaiseTheErrorOfAFastHead) {
  const pose::Scene clip = generate_clip(pose::readers::built_in_face(), {.motion = shaking});
  const double tracked = error_of(track(clip, settings), clip);
  const double untracked = error_of(track(clip, settings, scene_camera()), clip);
  RecordProperty("untracked", std::to_string(untracked));
  RecordProperty("tracked", std::to_string(tracked));
  EXPECT_LE(tracked, untracked);
}

TEST_P(Video, LiveCalmsAStillHeadAndKeepsUpWithAFastOne) {
  pose::PoseOptions live = scene_camera();
  live.live = true;
  const pose::Scene calm = generate_clip(pose::readers::built_in_face(), {.motion = still});
  const pose::Scene fast = generate_clip(pose::readers::built_in_face(), {.motion = shaking});
  const double jitter = jitter_of(track(calm, settings, live));
  const double error = error_of(track(fast, settings, live), fast);
  RecordProperty("jitter", std::to_string(jitter));
  RecordProperty("error", std::to_string(error));
  EXPECT_LT(jitter, 0.2);
  EXPECT_LT(error, 0.8 * error_of(track(fast, settings, scene_camera()), fast));
}

// The reference is OpenFace's own estimate: see docs/reference/video.md.
TEST_P(Video, StaysNearOpenFaceOnARealClip) {
  const char* data = std::getenv("SWARMFIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "SWARMFIT_DATA names no folder of real files";
  const auto file = std::filesystem::path(data) / "formats/openface_track.csv";
  pose::Faces faces;
  pose::readers::open_landmarks(file, {})->read(1000, faces);
  const std::vector<Angles> theirs = openface_angles(file);
  ASSERT_EQ(theirs.size(), 280U);
  for (const bool is_live : {false, true}) {
    pose::PoseOptions options = tracking();
    options.live = is_live;
    options.camera = {};
    options.camera.width = 1920;
    options.camera.height = 1080;
    options.camera.focal_px = Range{1312.5, 1312.5};
    const Solved solved = solve_faces(faces, pose::readers::built_in_face(), options, settings);
    std::vector<double> turns;
    for (std::size_t row = 0; row < theirs.size(); ++row) {
      if (solved.text("status", row) != "too_few_points")
        turns.push_back(degrees_off(solved, row, theirs[row]));
    }
    std::ranges::sort(turns);
    RecordProperty(is_live ? "live" : "tracked",
                   std::to_string(turns[turns.size() / 2]) + " " + std::to_string(turns.back()));
    EXPECT_LE(turns[turns.size() / 2], is_live ? 6 : 5);
    EXPECT_LE(turns.back(), 15);
  }
}

TEST_P(Video, RecoversAtOnceFromACutAndFromLostFrames) {
  const auto cut = [](double frame) {
    return frame < 20 ? still(frame) : pose::TruePose{{-50, 15, -20}, {-100, 40, 500}};
  };
  pose::Scene clip = generate_clip(pose::readers::built_in_face(), {.motion = cut, .frames = 50});
  std::fill_n(&clip.faces.coordinates[136 * 30], 136 * 3, std::numeric_limits<double>::quiet_NaN());
  std::ranges::copy(
      pose::generate_scene(pose::readers::built_in_face(), {.wild = 1}).faces.coordinates,
      &clip.faces.coordinates[136 * 10]);

  const Solved solved = track(clip, settings);
  EXPECT_EQ(solved.outcome.unsolved, 3U);
  EXPECT_EQ(solved.text("status", 10), "poor_fit");
  for (std::size_t row = 0; row < clip.truth.size(); ++row) {
    if (row == 10 || (row >= 30 && row < 33)) continue;
    EXPECT_EQ(solved.text("status", row), "ok") << row;
    EXPECT_LT(degrees_off(solved, row, clip.truth[row].angles), 2.5) << row;
  }
}

TEST_P(Video, KeepsTwoPeopleApartAndTheRowsInTheirOrder) {
  const ClipOptions ann{.motion = shaking, .frames = 20, .seed = 2, .noise_px = 0.01};
  const ClipOptions bob{.motion = still, .frames = 20, .seed = 3, .noise_px = 0.01};
  const std::array clips{generate_clip(pose::readers::built_in_face(), ann),
                         generate_clip(pose::readers::built_in_face(), bob)};
  pose::Scene both;
  for (std::size_t row = 0; row < 40; ++row) {
    const std::size_t frame = row / 2 * 7 % 20;
    pose::append_faces(clips.at(row % 2).faces, frame, frame + 1, both.faces);
    both.faces.frames.push_back(static_cast<double>(frame));
    both.faces.persons.emplace_back(row % 2 == 0 ? "ann" : "bob");
    both.truth.push_back(clips.at(row % 2).truth[frame]);
  }

  const Solved solved = track(both, settings);
  EXPECT_EQ(solved.texts.at("id"), both.faces.ids);
  EXPECT_EQ(solved.texts.at("person"), both.faces.persons);
  EXPECT_EQ(solved.numbers.at("frame"), both.faces.frames);
  EXPECT_LT(error_of(solved, both), 0.05);
  const std::vector<double>& widths = solved.numbers.at("shape_face_width");
  EXPECT_NE(widths[0], widths[1]);
  for (std::size_t row = 2; row < 40; ++row) {
    EXPECT_EQ(widths[row], widths[row % 2]);
    EXPECT_NEAR(solved.number("shape_jaw_open", row), jaw_opening(both.faces.frames[row]), 0.02);
  }

  both.faces.persons.clear();
  EXPECT_THAT([&] { track(both, settings); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("both person '0' in frame 0")));
}

TEST_P(Video, FindsOneFocalLengthForTheClip) {
  const pose::Scene clip = generate_clip(pose::readers::built_in_face(), {shaking, 24, 1, 0.3});
  pose::PoseOptions options = tracking();
  options.camera.focal_px = Range{200, 3000};
  const std::vector<double> focal = track(clip, settings, options).numbers.at("focal_px");
  EXPECT_THAT(focal, Each(focal.front()));
  EXPECT_NEAR(focal.front(), 600, 20);
}

TEST_P(Video, WorksWhenTheSwarmMovesEveryParameter) {
  const pose::Scene clip = generate_clip(pose::readers::built_in_face(), {shaking, 6, 1, 0.3});
  pose::PoseOptions options = tracking();
  options.search = pose::PoseSearch::all;
  options.camera.focal_px = Range{300, 1200};
  settings.swarm.iterations = 20;
  EXPECT_LT(error_of(track(clip, settings, options), clip), 1);
}

TEST_P(Video, SmoothsAcrossAHalfTurnAndWithinBounds) {
  const auto upside_down = [](double /*frame*/) {
    return pose::TruePose{{10, 0, 180}, {0, 0, 600}};
  };
  const pose::Scene clip =
      generate_clip(pose::readers::built_in_face(), {.motion = upside_down, .frames = 40});
  pose::PoseOptions options = tracking();
  options.bounds[pose::kTx] = Range{0, 0};
  options.bounds[pose::kYaw] = Range{-10, 10};
  const Solved solved = track(clip, settings, options);
  EXPECT_LT(jitter_of(solved), 0.6);
  EXPECT_THAT(solved.numbers.at("tx_mm"), Each(0));
  EXPECT_THAT(solved.numbers.at("yaw_deg"), Each(::testing::Le(10)));
  for (const double roll : solved.numbers.at("roll_deg")) EXPECT_NEAR(std::abs(roll), 179.5, 0.5);
}

TEST_P(Video, PrintsTheErrorOfThePrintedPose) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene clip = generate_clip(face, {.motion = still, .frames = 12});
  const Solved solved = track(clip, settings);
  std::vector<double> shape(face.modes.size());
  std::ranges::transform(face.modes, shape.begin(), [&](const pose::Mode& mode) {
    return solved.number("shape_" + mode.name);
  });
  const std::vector<double> fitted =
      project(face, shape,
              {{solved.number("yaw_deg"), solved.number("pitch_deg"), solved.number("roll_deg")},
               {solved.number("tx_mm"), solved.number("ty_mm"), solved.number("tz_mm")}});
  double sum = 0;
  for (std::size_t i = 0; i < 136; ++i) sum += square(fitted[i] - clip.faces.coordinates[i]);
  EXPECT_NEAR(solved.number("rms_px"), std::sqrt(sum / 68), 1e-9);
}

// A person's frames share the error of one identity, so this takes many people.
TEST_P(Video, ReportsDeviationsThatCoverTheTruth) {
  pose::Scene all;
  for (std::uint64_t person = 0; person < 30; ++person) {
    const pose::Scene clip = generate_clip(pose::readers::built_in_face(),
                                           {person % 2 == 0 ? still : shaking, 12, person});
    pose::append_faces(clip.faces, 0, 12, all.faces);
    all.faces.persons.resize(all.faces.ids.size(), std::to_string(person));
    all.truth.insert(all.truth.end(), clip.truth.begin(), clip.truth.end());
  }
  const Solved solved = track(all, settings);
  double covered = 0;
  for (std::size_t row = 0; row < all.truth.size(); ++row) {
    const auto [yaw, pitch, roll] = all.truth[row].angles;
    for (const auto& [name, truth] :
         {std::pair<std::string, double>{"yaw", yaw}, {"pitch", pitch}, {"roll", roll}}) {
      const double miss = std::abs(solved.number(name + "_deg", row) - truth);
      covered += miss < 2 * solved.number(name + "_sd_deg", row) ? 1.0 / 1080 : 0;
    }
  }
  RecordProperty("covered", std::to_string(covered));
  EXPECT_THAT(covered, DoubleNear(0.945, 0.045));
}

TEST_P(Video, RepeatsOnAnyNumberOfThreads) {
  const pose::Scene clip =
      generate_clip(pose::readers::built_in_face(), {.motion = still, .frames = 30});
  settings.threads = 1;
  const Solved alone = track(clip, settings);
  settings.threads = 3;
  EXPECT_EQ(track(clip, settings).numbers, alone.numbers);
}

TEST_P(Video, KeepsTheFinishedPeopleWhenInterrupted) {
  pose::Scene clip =
      generate_clip(pose::readers::built_in_face(), {.motion = still, .frames = 300});
  clip.faces.persons.assign(300, "first");  // too long to share a block with the other
  clip.faces.persons[3] = "second";
  std::atomic<bool> interrupt = false;
  std::vector<double> shares;
  pose::PoseOptions options = tracking();
  const auto solver = pose::make_pose_solver(
      std::make_unique<pose::FaceList>("clip", 68, clip.faces), pose::readers::built_in_face(),
      options, settings, [&](const auto&...) { interrupt = true; });
  runtime::Observer observer;
  observer.interrupt = &interrupt;
  observer.progress = [&](double share) { shares.push_back(share); };
  const Solved solved = solve(*solver, {observer});
  EXPECT_TRUE(solved.outcome.interrupted);
  EXPECT_EQ(solved.texts.at("person"), std::vector<std::string>(299, "first"));
  ASSERT_FALSE(shares.empty());
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_THAT(shares.back(), DoubleNear(0.95, 0.05));
}

TEST(Identity, IsToldFromExpressionsByTheNamesOfTheModes) {
  const auto shared = [](const std::vector<std::string>& names) {
    pose::PoseSetup setup;
    for (const std::string& name : names) setup.model.modes.push_back({name, {}});
    setup.polish.modes = static_cast<int>(names.size());
    return pose::tracking::shared_parameters(setup);
  };
  EXPECT_THAT(shared({"smile", "width", "expression0"}), ElementsAre(pose::kShape + 1));
  EXPECT_THAT(shared({"identity0", "jawOpen"}), ElementsAre(pose::kShape));
}

}  // namespace
}  // namespace swarmfit::test
