#include "apps/pose/readers/model_file.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using ModelFile = InScratchFolder;

TEST_F(ModelFile, ReadsPointsWeightsAndModesInAnyColumnOrder) {
  const pose::Model model =
      pose::readers::read_model(save("m.csv",
                                     "Point;smile_z;X;Y;Z (mm);Weight;smile_x;smile_y;note\n"
                                     "0;0,3;1;2;3,5;1;0,1;0,2;a\n1;0;4;5;6;0;0;0;\n"
                                     "2;0;7;8;9;0,5;0;0;\n3;0;0;0;-1;2;0;0;\n"));
  EXPECT_THAT(model.points, ElementsAre(pose::Point3{1, 2, 3.5}, pose::Point3{4, 5, 6},
                                        pose::Point3{7, 8, 9}, pose::Point3{0, 0, -1}));
  EXPECT_THAT(model.weights, ElementsAre(1, 0, 0.5, 2));
  ASSERT_EQ(model.modes.size(), 1);
  EXPECT_EQ(model.modes[0].name, "smile");
  EXPECT_THAT(model.modes[0].displacement, ElementsAre(pose::Point3{0.1, 0.2, 0.3}, pose::Point3{},
                                                       pose::Point3{}, pose::Point3{}));
}

TEST_F(ModelFile, ARigidObjectNeedsOnlyCoordinates) {
  const pose::Model model =
      pose::readers::read_model(save("m.csv", "x y z\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n"));
  EXPECT_EQ(model.points.size(), 4);
  EXPECT_TRUE(model.weights.empty() && model.modes.empty());
}

TEST_F(ModelFile, FaultsAreNamed) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"1,2,3\n", "m.csv: a model needs the header"},
           {"point,x,y\n0,1,2\n", "m.csv:1: column z is missing"},
           {"x,y,z,a_y,a_z\n", "m.csv:1: column a_x is missing"},
           {"x,y,z,X\n", "column X appears twice"},
           {"x,y,z\n1,2,3\n", "at least 4 points, but this has 1"},
           {"x,y,z\n1,2\n", "m.csv:2: expected 3 cells"},
           {"x,y,z\n1,,3\n", "m.csv:2: column y has no value"},
           {"x,y,z\n1,2,far\n", "m.csv:2: column z: 'far' is not a finite number"},
           {"point,x,y,z\n0,1,2,3\n0,1,2,3\n", "m.csv:3: point 0 was already given on line 2"},
           {"x,y,z,weight\n1,2,3,-1\n", "m.csv:2: the weight -1 is negative"},
           {"x,y,z,weight\n1,0,0,0\n0,1,0,0\n0,0,1,0\n1,1,1,0\n", "every weight is 0"}}) {
    EXPECT_THAT(refusal([&] { pose::readers::read_model(save("m.csv", bad.text)); }),
                HasSubstr(bad.message));
  }
}

TEST(BuiltInFace, IsInTheHeadFrame) {
  const pose::Model face = pose::readers::built_in_face();
  ASSERT_EQ(face.points.size(), 68);
  EXPECT_EQ(face.weights.size(), 68);
  EXPECT_GE(face.modes.size(), 10);
  const pose::Point3& left_eye = face.points[36];
  const pose::Point3& nose = face.points[30];
  EXPECT_LT(left_eye[0], nose[0]);
  EXPECT_LT(left_eye[1], nose[1]);
  EXPECT_GT(left_eye[2], nose[2]);
}

}  // namespace
}  // namespace swarmfit
