#include "apps/pose/layouts.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "apps/pose/readers/model_file.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The 68 in their places in a denser layout. The rest lie in the image's corner.
pose::Faces spread(pose::Faces faces, int landmarks) {
  const std::vector<int> places = pose::landmarks_of_points(68, landmarks);
  std::vector<double> dense(faces.ids.size() * landmarks * 2, 5);
  for (std::size_t i = 0; i < faces.coordinates.size(); ++i) {
    dense[2 * (i / 136 * landmarks + places[i / 2 % 68]) + i % 2] = faces.coordinates[i];
  }
  faces.coordinates = dense;
  return faces;
}

pose::Faces with_sides_swapped(const pose::Faces& faces, const pose::Model& model) {
  const std::vector<int> opposite = pose::opposite_points(model);
  pose::Faces swapped = faces;
  for (std::size_t i = 0; i < faces.coordinates.size(); ++i) {
    const std::size_t point = i / 2 % opposite.size();
    swapped.coordinates[i] = faces.coordinates[i + 2 * (opposite[point] - point)];
  }
  return swapped;
}

pose::Faces selfies(const pose::Faces& faces, const pose::Model& model) {
  pose::Faces mirrored = with_sides_swapped(faces, model);
  std::vector<double>& pixels = mirrored.coordinates;
  for (std::size_t i = 0; i < pixels.size(); i += 2) pixels[i] = 640 - pixels[i];
  return mirrored;
}

void expect_truth(const Solved& solved, const pose::Scene& scene, double degrees = 0.05) {
  EXPECT_THAT(solved.texts.at("status"), Each("ok"));
  for (std::size_t row = 0; row < scene.truth.size(); ++row) {
    EXPECT_LT(degrees_off(solved, row, scene.truth[row].angles), degrees);
  }
}

pose::PoseOptions mirrored_camera() {
  pose::PoseOptions options = scene_camera();
  options.mirrored = true;
  return options;
}

constexpr pose::SceneOptions kNearlyFrontal{.faces = 3, .most = {25, 15, 20}, .field = 0.3};

TEST(Layouts, KnowWhereTheCornersOfEyesAndMouthAre) {
  const auto corners = [](int landmarks) {
    const std::vector<int> places = pose::landmarks_of_points(68, landmarks);
    return std::array{places[36], places[39], places[42], places[45], places[48], places[54]};
  };
  EXPECT_THAT(corners(70), ElementsAre(36, 39, 42, 45, 48, 54));
  EXPECT_THAT(corners(98), ElementsAre(60, 64, 68, 72, 76, 82));
  EXPECT_THAT(corners(478), ElementsAre(33, 133, 362, 263, 61, 291));
  EXPECT_THAT(refusal([] { pose::in_layout(pose::readers::built_in_face(), 106, "a.csv"); }),
              HasSubstr("a.csv: has 106 landmarks to a face, but the model takes 5, 68, 70"));
}

TEST(Layouts, TrustASilhouetteLessThanAJaw) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Model wflw = pose::in_layout(face, 98, "");
  EXPECT_DOUBLE_EQ(wflw.weights.at(16), face.weights.at(16) / 10);
  EXPECT_EQ(wflw.weights.at(17), face.weights.at(17));
}

TEST(Layouts, EachGivesThePoseAlsoInAMirrorAndNamesSwappedSides) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene = pose::generate_scene(face, kNearlyFrontal);
  for (const int landmarks : {70, 98, 468, 478}) {
    const auto solved = [&](const pose::Faces& faces, const pose::PoseOptions& options) {
      return solve_faces(spread(faces, landmarks), face, options, {});
    };
    expect_truth(solved(scene.faces, scene_camera()), scene);
    expect_truth(solved(selfies(scene.faces, face), mirrored_camera()), scene);
    EXPECT_THAT(solved(with_sides_swapped(scene.faces, face), scene_camera()).warnings,
                Contains(HasSubstr("left and right")));
  }
}

TEST(Layouts, ADenseModelTakesIrisesAndSparserFiles) {
  const pose::Model face = pose::readers::built_in_face();
  pose::Model mesh;
  for (int pair = 0; pair < 234; ++pair) {
    for (const double side : {-1, 1}) mesh.points.push_back({side * 40, pair / 3.0 - 40, 0});
  }
  const std::vector<int> places = pose::landmarks_of_points(68, 468);
  for (std::size_t i = 0; i < places.size(); ++i) mesh.points[places[i]] = face.points[i];

  pose::Model with_irises = mesh;
  with_irises.points.resize(478, {0, 300, 0});
  const pose::Scene dense = pose::generate_scene(with_irises, kNearlyFrontal);
  const Solved solved = solve_faces(dense.faces, mesh, scene_camera(), {});
  expect_truth(solved, dense);
  EXPECT_EQ(solved.number("points"), 468);
  const pose::Scene sparse = pose::generate_scene(face, kNearlyFrontal);
  expect_truth(solve_faces(spread(sparse.faces, 98), mesh, scene_camera(), {}), sparse);
}

TEST(Confidences, WeighLandmarksAgainstEachOther) {
  const pose::Model face = pose::readers::built_in_face();
  pose::Scene scene = pose::generate_scene(face, {.depth = {500, 500}});
  std::fill_n(scene.faces.coordinates.begin(), 4, 10);
  pose::PoseOptions options = scene_camera();
  options.loss = Loss::squares;
  const double unweighted = solve_faces(scene.faces, face, options, {}).number("cost");
  scene.faces.confidences.assign(68, 0.25);
  EXPECT_NEAR(solve_faces(scene.faces, face, options, {}).number("cost") / unweighted, 1, 1e-3);

  scene.faces.confidences[0] = 0;
  scene.faces.confidences[1] = 1e-9;
  const Solved solved = solve_faces(scene.faces, face, options, {});
  expect_truth(solved, scene);
  EXPECT_EQ(solved.number("points"), 67);
}

using Meshes = InScratchFolder;

constexpr std::string_view kMesh =
    "# a wedge\r\nmtllib a.mtl\r\nv 1 2 3\r\nvn 0 0 1\r\nvt 0 1\r\n  v\t4 5 6 1.0\r\n"
    "v 7 8 9 0.5 0.5 0.5\r\nv 1e1 0 0 # tip\r\nv 0 0 -1\r\nf 1 2 3";

TEST_F(Meshes, ComeInOurFrameAndInMillimetres) {
  const auto file = save("a.OBJ", kMesh);
  EXPECT_EQ(pose::readers::load_model(file, {}).points.at(1), (pose::Point3{4, -5, -6}));
  EXPECT_EQ(
      pose::readers::load_model(file, {{}, pose::readers::Units::inch, pose::readers::Axes::y_down})
          .points.at(3),
      (pose::Point3{254, 0, 0}));
  const auto list = save("list.txt", "# corners\n[4, 0]\n2 1\n");
  EXPECT_THAT(
      pose::readers::load_model(file, {list, pose::readers::Units::cm, pose::readers::Axes::z_up})
          .points,
      ElementsAre(pose::Point3{0, 10, 0}, pose::Point3{10, -30, 20}, pose::Point3{70, -90, 80},
                  pose::Point3{40, -60, 50}));
}

TEST_F(Meshes, ThatAreWrongAreNamed) {
  for (const BadInput& bad : std::vector<BadInput>{{"v 1 2 3\r\nv 1 2", "a.obj:2: expected"},
                                                   {"v 1,5 2 3", "not '1,5'"},
                                                   {"x,y,z", "has no vertex"}}) {
    EXPECT_THAT(refusal([&] { pose::readers::load_model(save("a.obj", bad.text), {}); }),
                HasSubstr(bad.message));
  }
  const auto file = save("a.obj", kMesh);
  for (const BadInput& bad :
       std::vector<BadInput>{{"1 2 3 5", "list: names point 5, but those of a.obj count from 0"},
                             {"1 2 3 1", "point 1 twice"},
                             {"1 2 3", "at least 4"},
                             {"1\n2.5", "list:2: expected a vertex's number"}}) {
    EXPECT_THAT(refusal([&] { pose::readers::load_model(file, {save("list", bad.text), {}, {}}); }),
                HasSubstr(bad.message));
  }
}

TEST_F(Meshes, MediaPipesOwnAgreesWithTheBuiltInFace) {
  const char* data = std::getenv("SWARMFIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "SWARMFIT_DATA names no folder of real files";
  const pose::Model mesh =
      pose::readers::load_model(std::filesystem::path(data) / "models/canonical_face_model.obj",
                                {{}, pose::readers::Units::cm, {}});
  const pose::Scene scene = pose::generate_scene(mesh, kNearlyFrontal);
  expect_truth(solve_faces(selfies(scene.faces, mesh), mesh, mirrored_camera(), {}), scene);
  expect_truth(solve_faces(scene.faces, pose::readers::built_in_face(), scene_camera(), {}), scene,
               6);
}

}  // namespace
}  // namespace swarmfit::test
