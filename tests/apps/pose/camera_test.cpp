#include "apps/pose/camera.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "apps/pose/readers/camera_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view kMatrix = "K: [600, 0, 310, 0, 630, 250, 0, 0, 1]\n";

class Cameras : public InScratchFolder {
 protected:
  static pose::PoseOptions calibrated(std::string_view text) {
    pose::PoseOptions options;
    options.camera.calibration = pose::readers::read_calibration(save("camera.yml", text));
    return options;
  }

  static pose::PoseOptions with_matrix(std::string_view rest) {
    return calibrated(fmt::format("{}{}", kMatrix, rest));
  }

  static std::optional<pose::Point2> ray_of(const pose::PoseOptions& options, pose::Point2 pixel) {
    const pose::Pinhole pinhole = pose::require_pinhole(options, 0, 0, "faces");
    const auto ideal = pose::undistort(options.camera.calibration.value_or(pose::Calibration{}),
                                       pinhole, {pixel.x - pinhole.cx, pixel.y - pinhole.cy});
    if (std::isnan(ideal.x)) return {};
    return pose::Point2{ideal.x / pinhole.focal.lower, ideal.y / pinhole.focal.lower};
  }

  static auto is_ray(double x, double y) {
    return testing::Optional(
        testing::FieldsAre(testing::DoubleNear(x, 1e-8), testing::DoubleNear(y, 1e-8)));
  }
};

// The pixels are from cv2.projectPoints and cv2.fisheye.projectPoints.
TEST_F(Cameras, UndoEachOfOpenCvsLensModels) {
  constexpr std::array kLens{-0.3,  0.1,   0.002,  -0.003, -0.01,  0.05, 0.02,
                             0.004, 0.003, -0.001, 0.002,  0.0015, 0.02, -0.03};
  for (const auto& [count, pixel] : {std::pair<int, pose::Point2>{0, {580, 61}},
                                     {4, {557.0380187, 77.0733869}},
                                     {5, {556.9704507, 77.1206845}},
                                     {8, {552.9512875, 79.9340988}},
                                     {12, {553.4264537, 80.3834994}},
                                     {14, {555.2014553, 79.3438922}}}) {
    const auto lens = fmt::format("D: [{}]", fmt::join(kLens.begin(), kLens.begin() + count, ", "));
    EXPECT_THAT(ray_of(with_matrix(lens), pixel), is_ray(0.45, -0.3)) << count;
  }
  EXPECT_THAT(ray_of(with_matrix("D: [-0.3, 0.1, 0.002, -0.003]\ndistortion_model: equidistant"),
                     {540.7563217, 88.4705748}),
              is_ray(0.45, -0.3));
  EXPECT_THAT(ray_of(calibrated("K: [600, 10, 310, 0, 630, 250, 0, 0, 1]"), {577, 61}),
              is_ray(0.45, -0.3));
}

TEST_F(Cameras, FindNoRayBeyondWhereTheLensModelTurnsBack) {
  // r - r^3 / 2 + r^5 / 10 peaks at 0.6, and reaches 0.7 only on a second rise.
  const pose::PoseOptions options = with_matrix("D: [-0.5, 0.1, 0, 0]");
  EXPECT_THAT(ray_of(options, {310 + 600 * 0.594549, 250}), is_ray(0.9, 0));
  EXPECT_FALSE(ray_of(options, {310 + 600 * 0.7, 250}));
}

TEST_F(Cameras, AreReadAsEachWriterSavesThem) {
  for (const char* text :
       {"%YAML:1.0\nCamera_Matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n"
        "  data: [ 6.e+02, 0., 310., 0.,\n    630., 250., 0., 0., 1. ]\n"
        "distCoeffs: !!opencv-matrix\n  rows: 4\n  cols: 1\n  data: [ -0.3, 0.1, 0.002, -0.003 ]\n",
        "\xEF\xBB\xBF"
        "distortion_model: plumb_bob\r\nP: [1, 2]\r\nD: [-0.3, 0.1, 0.002, -0.003, 0]\r\n"
        "K: [600, 0, 310, 0, 630, 250, 0, 0, 1]\r\n---\r\n",
        R"({"mtx": [[600, 0, 310], [0, 630, 250], [0, 0, 1]],
            "dist": [[-0.3, 0.1, 0.002, -0.003]]})"}) {
    EXPECT_THAT(ray_of(calibrated(text), {557.0380187, 77.0733869}), is_ray(0.45, -0.3)) << text;
  }
}

TEST_F(Cameras, ThatCannotBeUsedAreNamed) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"D: [1, 2, 3]", "camera.yml:2: D: expected 4, 5, 8, 12 or 14 coefficients, not 3"},
           {"D: [0, 0, 0, 0, 0]\nfisheye_model: 1", "a fisheye's 4"},
           {"D: [0, 0, 0, .nan]", "expected a number, not '.nan'"},
           {"D: {rows: 1}", "a matrix with data"},
           {"distortion_model: fov", "not 'fov'"},
           {"lens_distortions: [0.1, 0, 0, 0]", "lens_distortions: unknown key"},
           {"mtx: []", "already given at camera.yml:1"},
           {"image_width: 640", "both a width and a height"},
           {"D: [1", "not a calibration in YAML"}}) {
    EXPECT_THAT(refusal([&] { with_matrix(bad.text); }), HasSubstr(bad.message));
  }
  for (const BadInput& bad :
       std::vector<BadInput>{{"", "no camera_matrix"},
                             {"<?xml version=\"1.0\"?>", "camera.yml:1: not valid XML"},
                             {"K: [0, 0, 0, 0, 0, 0, 0, 0, 0]", "is it calibrated?"},
                             {"K: [600, 0, 0, 0, 600, 0, 320, 240, 1]", "transposed"}}) {
    EXPECT_THAT(refusal([&] { calibrated(bad.text); }), HasSubstr(bad.message));
  }
}

TEST_F(Cameras, GiveTheTruePoseInAScaledImageButRefuseAnotherShape) {
  const pose::Model face = pose::readers::built_in_face();
  pose::Scene scene = pose::generate_scene(face, {.faces = 5, .field = 0.8});
  std::vector<double>& pixels = scene.faces.coordinates;
  for (std::size_t i = 0; i < pixels.size(); i += 2) {
    const double x = (pixels[i] - 320) / 600;
    const double y = (pixels[i + 1] - 240) / 600;
    const double gain = 1 - 0.2 * (x * x + y * y);
    pixels[i] = 2 * (310 + 600 * gain * x);
    pixels[i + 1] = 2 * (250 + 630 * gain * y);
  }
  pixels[0] = 5000;  // no ray lands there
  pose::PoseOptions options =
      with_matrix("D: [-0.2, 0, 0, 0]\nimage_width: 640\nimage_height: 480");
  options.camera.width = 1280;
  options.camera.height = 960;
  const Solved solved = solve_faces(scene.faces, face, options, {});
  for (std::size_t row = 0; row < scene.truth.size(); ++row) {
    EXPECT_LT(degrees_off(solved, row, scene.truth[row].angles), 0.05);
    EXPECT_NEAR(solved.number("tz_mm", row), scene.truth[row].translation.z, 1);
    EXPECT_EQ(solved.number("focal_px", row), 1200);
    EXPECT_EQ(solved.number("points", row), row == 0 ? 67 : 68);
  }
  options.camera.height = 720;
  EXPECT_THAT(refusal([&] { solve_faces(scene.faces, face, options, {}); }),
              HasSubstr("camera.yml: calibrates images of 640x480, and the 1280x720 of faces"));
}

TEST_F(Cameras, FollowEachFacesOwnImageSize) {
  const pose::Model face = pose::readers::built_in_face();
  const double focal = 320 / std::tan(pose::kDefaultFieldOfView / 2 * kRadiansPerDegree);
  pose::Scene scene = pose::generate_scene(face, {.faces = 3, .focal = focal});
  for (std::size_t i = 136; i < 272; ++i) scene.faces.coordinates[i] *= 3;
  scene.faces.image_sizes = {640, 480, 1920, 1440, kNoNumber, kNoNumber};
  EXPECT_THAT(solve_faces(scene.faces, face, {}, {}).texts.at("status"),
              ElementsAre("ok", "ok", "bad_row"));

  pose::PoseOptions options;
  options.camera.width = 640;
  options.camera.height = 480;
  const Solved solved = solve_faces(scene.faces, face, options, {});
  for (std::size_t row = 0; row < scene.truth.size(); ++row) {
    EXPECT_LT(degrees_off(solved, row, scene.truth[row].angles), 0.05);
    EXPECT_NEAR(solved.number("focal_px", row), row == 1 ? 3 * focal : focal, 1e-9);
  }
  EXPECT_THAT(solved.warnings, Contains(HasSubstr("gives 1920x1440 for an image")));
}

TEST_F(Cameras, ReadRealFiles) {
  const char* data = std::getenv("SWARMFIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "SWARMFIT_DATA names no folder of real files";
  const std::filesystem::path folder = std::filesystem::path(data) / "formats";
  const pose::Calibration opencv = pose::readers::read_calibration(folder / "camera_opencv.yml");
  const pose::Calibration ros = pose::readers::read_calibration(folder / "camera_ros.yaml");
  EXPECT_NEAR(opencv.fy, 456.767, 1e-3);
  EXPECT_NEAR(ros.fx, 438.783, 1e-3);
  for (const pose::Calibration& camera : {opencv, ros}) {
    EXPECT_EQ(camera.height, 480);
    const pose::Point2 corner{-camera.cx / camera.fx, -camera.cy / camera.fy};
    EXPECT_FALSE(std::isnan(undistort(camera.lens, corner).x));
  }
}

}  // namespace
}  // namespace swarmfit::test
