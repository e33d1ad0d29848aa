// The stages before and after the searches, on a GPU and on the host.
#include <gmock/gmock.h>

#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <random>

#include "apps/fit/readers/curve_file.hpp"
#include "apps/fit/solver.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "cuda/backend.hpp"
#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

class Stages : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  }

  static constexpr Device kGpu{DeviceKind::cuda};
};

template <class T>
std::vector<T> fetched(backends::Executor& executor, const T* values, std::size_t count) {
  std::vector<T> copy(count);
  executor.download(values, std::span(copy));
  executor.wait();
  return copy;
}

template <class Number>
void expect_widening(char kind, backends::Executor& executor) {
  std::vector<Number> numbers(3'000'001 / sizeof(Number));  // more than one piece of a copy
  std::vector<double> wanted(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    wanted[i] = static_cast<double>(i % 251) - (kind == 'u' ? 0 : 125);
    numbers[i] = static_cast<Number>(wanted[i]);
  }
  const auto read = [&](std::size_t first, std::span<char> into) {
    std::memcpy(into.data(), reinterpret_cast<const char*>(numbers.data()) + first, into.size());
  };
  Elements elements{kind, sizeof(Number), numbers.size(), nullptr, read};
  EXPECT_TRUE(fetched(executor, executor.widen(elements), wanted.size()) == wanted);
  elements.on_gpu = reinterpret_cast<const char*>(executor.upload(numbers));
  EXPECT_TRUE(fetched(executor, executor.widen(elements), wanted.size()) == wanted);
}

TEST_F(Stages, WidenEveryTypeFromTheHostOrTheGpu) {
  backends::Executor executor(kGpu);
  const auto expect = [&]<class... Numbers>(char kind, Numbers... /*of that kind*/) {
    ((executor.clear(), expect_widening<Numbers>(kind, executor)), ...);
  };
  expect('i', std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  expect('u', std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  expect('f', Eigen::half{}, float{}, double{});
}

// Rounded, so that many landmarks tie for a median. Each face lacks more of them than the last.
pose::Faces awkward_faces(const pose::Model& model) {
  pose::Faces faces = pose::generate_scene(model, {.faces = 40, .noise_px = 2, .wild = 0.1}).faces;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  const std::size_t numbers = 2 * model.points.size();
  for (std::size_t i = 0; i < faces.coordinates.size(); ++i) {
    double& coordinate = faces.coordinates[i];
    const std::size_t face = i / numbers;
    coordinate = 50 * uniform(random) < static_cast<double>(face) - 5 ? not_a_number()
                                                                      : std::round(coordinate);
    if (face == 1) coordinate = 7;
    if (face == 2) coordinate = static_cast<double>(i / 2 % numbers);
    if (i % 2 == 0) faces.confidences.push_back(uniform(random) - 0.05);
  }
  faces.coordinates[3 * numbers] = 1e13;
  faces.broken[4] = 1;
  return faces;
}

void expect_same_rows(const pose::PoseSetup& setup, const pose::Faces& faces) {
  backends::Executor host;
  backends::Executor gpu({DeviceKind::cuda});
  const pose::PackedFaces wanted = pose::pack_faces(setup, faces, host);
  const pose::PackedFaces found = pose::pack_faces(setup, faces, gpu);
  const std::size_t size = setup.problem.form.row_size();
  const std::vector<double> rows = fetched(gpu, found.stage.rows, faces.ids.size() * size);
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    ASSERT_EQ(found.sightings[face].status, wanted.sightings[face].status) << face;
    if (wanted.sightings[face].status != Status::ok) continue;
    for (std::size_t i = face * size; i < (face + 1) * size; ++i) {
      ASSERT_NEAR(rows[i], wanted.stage.rows[i], 1e-7 * (1 + std::abs(wanted.stage.rows[i]))) << i;
    }
  }
  EXPECT_EQ(wanted.sightings[0].status, Status::ok);
  EXPECT_EQ(wanted.sightings[4].status, Status::bad_row);
}

TEST_F(Stages, PackFacesAsTheHostDoes) {
  pose::PoseOptions classic = scene_camera();
  classic.search = pose::PoseSearch::all;
  classic.mirrored = true;
  pose::PoseOptions distorted;
  pose::Calibration& calibration = distorted.camera.calibration.emplace();
  calibration.fx = 600;
  calibration.fy = 590;
  calibration.cx = 320;
  calibration.cy = 240;
  calibration.lens = pose::standard_lens(std::array{-0.3, 0.1, 0.002, -0.003});
  for (const pose::Model& model : {pose::readers::built_in_face(), five_point_face()}) {
    const auto points = static_cast<int>(model.points.size());
    for (const pose::PoseOptions& options : {scene_camera(), classic, distorted}) {
      expect_same_rows(pose::set_up_pose(model, options, points, ""), awkward_faces(model));
    }
  }
}

std::vector<unsigned char> inliers_on(Device device, const pose::PoseSetup& setup,
                                      const pose::Faces& faces) {
  backends::Executor executor(device);
  const pose::PackedFaces packed = pose::pack_faces(setup, faces, executor);
  const std::vector picks{5, 0, 3, 8, 2};
  pose::SelectInliers stage = pose::selection_of(setup, executor);
  stage.picks = executor.upload(picks);
  stage.rows = packed.stage.rows;
  stage.kept = executor.allocate<unsigned char>(picks.size() * setup.points());
  stage.found = executor.allocate<pose::Consensus>(picks.size());
  executor.run(stage, picks.size(), 0);
  return fetched(executor, stage.kept, picks.size() * setup.points());
}

TEST_F(Stages, SelectInliersAsTheHostDoes) {
  const pose::Model model = pose::readers::built_in_face();
  const pose::PoseSetup setup = pose::set_up_pose(model, scene_camera(), 68, "");
  pose::Faces faces = pose::generate_scene(model, {.faces = 9, .noise_px = 1, .wild = 0.7}).faces;
  std::fill_n(faces.coordinates.begin(), 20, not_a_number());
  const std::vector<unsigned char> wanted = inliers_on({DeviceKind::cpu}, setup, faces);
  EXPECT_EQ(inliers_on(kGpu, setup, faces), wanted);
  EXPECT_GT(std::ranges::count(wanted, 1), 70);
}

// A GPU takes only numbers in the machine's byte order as they lie. The host packs the others.
Solved fit_stack(std::vector<std::vector<double>> arrays, fit::FitOptions options,
                 bool is_swapped) {
  constexpr std::size_t kPoints = 500;
  const std::array names{"t", "y", "error"};
  fit::readers::CurveData data;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    for (double& value : arrays[k]) {
      if (is_swapped) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
    }
    data.arrays.push_back({names.at(k), names.at(k),
                           formats::MemoryArray{reinterpret_cast<const char*>(arrays[k].data()),
                                                is_swapped ? ">f8" : "<f8",
                                                {arrays[k].size() / kPoints, kPoints}}});
  }
  Settings settings;
  settings.device.kind = DeviceKind::cuda;
  const auto source = fit::readers::open_curves(data, {}, [](const std::string&) {});
  return solve(*fit::make_fit_solver(*source, options, settings));
}

TEST_F(Stages, FitAStackAsIfTheHostHadPackedIt) {
  constexpr int kPoints = 500;
  std::vector<double> t(kPoints);
  std::vector<double> y(2100 * kPoints);
  std::vector<double> errors(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    const auto n = static_cast<double>(i);
    t[i % kPoints] = static_cast<double>(i % kPoints) / 50;
    y[i] = 3 * std::exp(-t[i % kPoints] / 2) + 0.01 * std::sin(n * n);
    errors[i] = 0.01 + 0.001 * std::cos(n);
  }
  std::vector<double> flawed = y;
  flawed[700] = not_a_number();
  flawed[1200] = infinity<double>();
  std::fill_n(&flawed[3 * kPoints], kPoints - 1, not_a_number());
  std::fill_n(&flawed[4 * kPoints], kPoints, 0.0);  // it goes to the refiner
  errors[5 * kPoints] = 0;

  const fit::FitOptions plain = fit_of("a*exp(-t/tau)", {ranged("a", 0, 9), ranged("tau", 0.1, 9)});
  fit::FitOptions weighted = plain;
  weighted.sigma = {{"error", "sigma"}};
  weighted.parameters[1].scale = formula::Scale::log;
  const auto expect_same = [](const std::vector<std::vector<double>>& arrays,
                              const fit::FitOptions& options) {
    Solved found = fit_stack(arrays, options, /*is_swapped=*/false);
    const Solved wanted = fit_stack(arrays, options, /*is_swapped=*/true);
    EXPECT_TRUE(found.texts == wanted.texts);
    EXPECT_EQ(found.warnings, wanted.warnings);
    for (const char* name : {"cost", "a", "a_sd", "tau", "tau_sd", "searches"}) {
      EXPECT_THAT(
          found.numbers.at(name),
          ::testing::Pointwise(::testing::NanSensitiveDoubleNear(1e-6), wanted.numbers.at(name)));
    }
    EXPECT_NEAR(found.number("tau", 2099), 2, 0.01);
    return found;
  };
  expect_same({t, y}, plain);
  const Solved found = expect_same({t, flawed, errors}, weighted);
  EXPECT_THAT(std::vector(found.texts.at("status").begin(), found.texts.at("status").begin() + 6),
              ::testing::ElementsAreArray(
                  {"ok", "ok", "bad_row", "too_few_points", "unidentifiable", "bad_row"}));
}

}  // namespace
}  // namespace swarmfit::test
