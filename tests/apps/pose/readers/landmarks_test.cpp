#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "apps/pose/readers/landmark_file.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Landmarks : public InScratchFolder {
 protected:
  // Each face as "id: coordinates", with "!" after the id of a broken one.
  std::vector<std::string> read(std::string_view text, const char* file = "f.csv") {
    const auto source = pose::readers::open_landmarks(
        save(file, text), [this](const std::string& warning) { warnings.push_back(warning); });
    std::vector<std::string> rows;
    pose::Faces faces;
    for (source->read(1, faces); !faces.ids.empty(); source->read(1, faces)) {
      EXPECT_EQ(faces.coordinates.size(), 2U * source->points());
      rows.push_back(fmt::format("{}{}: {}", faces.ids[0], faces.broken[0] != 0 ? "!" : "",
                                 fmt::join(faces.coordinates, " ")));
    }
    EXPECT_EQ(source->expected_faces(), rows.size());
    return rows;
  }

  std::vector<std::string> warnings;
};

TEST_F(Landmarks, ColumnsGoByName) {
  for (const char* text : {"id,x0,y0,x1,y1\n007,1,2,3,4\n", "ID,X_1,Y_1,X_2,Y_2\n007,1,2,3,4\n",
                           "id,x0,x1,y0,y1\n007,1,3,2,4\n", "y1,note,x1,id,y0,x0\n4,a,3,007,2,1\n",
                           ",x[0],y[0],x[1],y[1]\n007,1,2,3,4\n", "007,1,2,3,4\n",
                           "frame, X_0, X_1, x_0, x_1, y_0, y_1\n007, 8, 9, 1, 3, 2, 4\n",
                           ",0,1,2,3\n007,1,2,3,4\n"}) {
    EXPECT_THAT(read(text), ElementsAre("007: 1 2 3 4")) << text;
  }
  EXPECT_THAT(read("1 2 3 4 a.jpg\n"), ElementsAre("a.jpg: 1 2 3 4"));
}

TEST_F(Landmarks, WithoutIdsRowsAreNumbered) {
  for (const char* header : {"x0,y0,x1,y1\n", "", "0,1,2,3\n"}) {
    EXPECT_THAT(read(fmt::format("{}1,2,3,4\n\n5,6,7,8\n", header)),
                ElementsAre("0: 1 2 3 4", "1: 5 6 7 8"));
  }
}

TEST_F(Landmarks, ABrokenRowLeavesTheOthers) {
  EXPECT_THAT(
      read("id,x0,y0,x1,y1\na,1,,3,4\nb,1,2,oops,4\nc,1,2\nd,1,2,3,4\n"),
      ElementsAre("a: nan nan 3 4", "b!: nan nan nan nan", "c!: nan nan nan nan", "d: 1 2 3 4"));
  EXPECT_THAT(warnings, ElementsAre("f.csv:3: column x1: 'oops' is not a finite number",
                                    "f.csv:4: expected 5 cells in the row, found 3"));
}

TEST_F(Landmarks, OnlyTheFirstBrokenRowsWarn) {
  std::string text = "id,x0,y0,x1,y1\n";
  for (int i = 0; i < 100; ++i) text += "a,1\n";
  EXPECT_EQ(read(text).size(), 100);
  EXPECT_EQ(warnings.size(), 6);
}

TEST_F(Landmarks, AnUnusableTableIsRefused) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"", "f.csv: no faces found"},
           {"id,x0,y0,x1,y1\n", "f.csv: no faces found"},
           {"x,y\n1,2\n3,4\n", "expected a face to a row"},
           {"x0,y0,x1,y1,x2\n1,2,3,4,5\n", "f.csv:1: column y2 is missing"},
           {"x0,y0,x1,y1,x1\n1,2,3,4,5\n", "f.csv:1: column x1 appears twice"},
           {"left,top,right,bottom\n1,2,3,4\n", "f.csv:1: the header names no landmarks"},
           {"a,1,2,3,4,5\n", "it is unclear what the 6 columns are"}}) {
    EXPECT_THAT(refusal([&] { read(bad.text); }), HasSubstr(bad.message));
  }
}

TEST_F(Landmarks, ArraysOfEveryShapeAndOrder) {
  const std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8};
  for (const std::string& bytes :
       {npy("<f8", "(2, 2, 2)", values), npy("<f8", "(2, 4)", values),
        npy<float>("<f4", "(2, 4)", {1, 5, 2, 6, 3, 7, 4, 8}, "True"),
        npy<std::int16_t>("<i2", "(2, 2, 2)", {1, 5, 3, 7, 2, 6, 4, 8}, "True")}) {
    EXPECT_THAT(read(bytes, "f.npy"), ElementsAre("0: 1 2 3 4", "1: 5 6 7 8"));
  }
  EXPECT_THAT(read(npy("<f8", "(4, 2)", values), "F.NPY"), ElementsAre("0: 1 2 3 4 5 6 7 8"));
}

TEST_F(Landmarks, InAnArrayNaNIsMissingAndInfinityIsBroken) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> values{1, Limits::quiet_NaN(), 3, 4, Limits::infinity(), 6, 7, 8};
  EXPECT_THAT(read(npy("<f4", "(2, 4)", values), "f.npy"),
              ElementsAre("0: nan nan 3 4", "1!: nan nan nan nan"));
  EXPECT_THAT(warnings, ElementsAre("f.npy: face 1 has an infinite value"));
}

TEST_F(Landmarks, AnUnusableArrayIsRefused) {
  const std::vector<float> values(6);
  for (const BadInput& bad : std::vector<BadInput>{
           {npy("<f4", "(2, 2, 2)", values), "cut short: it holds 6 values"},
           {npy("<f4", "(1, 1, 5)", values), "shape is (1, 1, 5)"},
           {npy("<f4", "(5, 0, 2)", values), "no faces found"},
           {npy("<f4", "(1, 9223372036854775808, 2)", values), "cut short"},
           {npy("|u1", "(10001, 2)", std::vector<char>(20'002)), "over the limit"},
           {npy("|O", "(3, 2)", values), "type '|O'"},
           {npy("<f4", "(3, 2)", values).substr(0, 20), "not a whole .npy file"},
           {"id,x0,y0,x1,y1", "not a .npy file"}}) {
    EXPECT_THAT(refusal([&] { read(bad.text, "f.npy"); }), HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace swarmfit
