#include "formats/number_grid.hpp"

#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

class Grids : public InScratchFolder {
 protected:
  static formats::NumberGrid grid(std::string_view text) {
    return formats::read_grid(save("a.csv", text), 8);
  }
};

TEST_F(Grids, AreReadAsPeopleSaveThem) {
  for (const char* text :
       {"1.5,2,3\n4,5,6", "\uFEFFa,b,c\r\n1.5,2,3\r\n4,5,6\r\n,,\r\n", "1,5;2;3\n4;5;6\n",
        "# made by NumPy 2\n  1.5  2  3\n\n4\t5 6\n", "Title\nx\ty\tz\n1.5\t2\t3\n4\t5\t6\n",
        ",0,1,2\n0,1.5,2,3\n1,4,5,6\n", "name,a,b,c\nfirst,1.5,2,3\nsecond,4,5,6\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,3\n\"2\",4,5,6\n"}) {
    const formats::NumberGrid read = grid(text);
    EXPECT_THAT(read.shape, testing::ElementsAre(2, 3)) << text;
    EXPECT_THAT(read.numbers, testing::ElementsAre(1.5, 2, 3, 4, 5, 6)) << text;
  }
}

TEST_F(Grids, OfOneRowOrColumnAreVectors) {
  for (const char* text : {"0,1,2\n", "0\n1\n2\n", "mean return\n0\n1\n2\n", "a,0\nb,1\nc,2\n"}) {
    EXPECT_THAT(grid(text).shape, testing::ElementsAre(3)) << text;
    EXPECT_THAT(grid(text).numbers, testing::ElementsAre(0, 1, 2)) << text;
  }
  EXPECT_THAT(grid("7\n").shape, testing::IsEmpty());
}

TEST_F(Grids, NameTheLineAndTheCause) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"", "a.csv: it has no numbers"},
           {"a,b\n", "a.csv: it has no numbers"},
           {"1,2,3\n4,5\n", "a.csv:2: the rows differ in length: this one has 2 numbers"},
           {"1,2\n3,x\n", "a.csv:2: column 2: 'x' is not a finite number"},
           {"1.2x\n3\n4\n", "a.csv:1: column 1: '1.2x'"},
           {"1,2\n#REF!,4\n", "a.csv:2: column 1"},
           {"mu\nabout 2\n3\n", "a.csv:2: this is no number"},
           {"p,q\n1,2\n3,\n5,6\n", "a.csv:3: the rows differ in length"},
           {"mu\n1\n2\n\"\"\n3\n", "a.csv:5: a line above has no number"},
           {"x,2\n3,4\n", "a.csv:2: column 1"},
           {",2\n3,4\n", "a.csv:1: column 1: a number is missing"},
           {"1,NA\n3,4\n", "a.csv:1: column 2: a number is missing"},
           {"1,2,3\n4,5,6\n7,8,9\n", "a.csv:3: the limit is 8 numbers"}}) {
    EXPECT_THAT(refusal([&] { grid(bad.text); }), testing::HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace swarmfit
