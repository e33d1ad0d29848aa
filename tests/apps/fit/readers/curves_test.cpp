#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdint>

#include "apps/fit/readers/curve_file.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

class CurveFiles : public InScratchFolder {
 protected:
  fit::Curves read(const fit::readers::CurveData& data, const Names& asked) {
    const auto source = fit::readers::open_curves(
        data, {asked, asked}, [this](const std::string& text) { warnings.push_back(text); });
    Names names = source->columns();
    for (std::string& name : names) {
      if (name == "T" || name == "Y") name[0] = static_cast<char>(name[0] - 'A' + 'a');
    }
    std::vector<std::size_t> columns;
    for (const std::string& name : asked) {
      columns.push_back(std::ranges::find(names, name) - names.begin());
      if (columns.back() == names.size()) throw InputError(fmt::to_string(fmt::join(names, " ")));
    }
    return source->read(columns);
  }

  // Each curve as "id: column | column", with "!" after a broken one's id and "=" before a column
  // that is shared.
  Names shown(const fit::readers::CurveData& data, const Names& asked = {"t", "y"}) {
    const fit::Curves curves = read(data, asked);
    Names lines;
    for (std::size_t curve = 0; curve < curves.count(); ++curve) {
      Names columns;
      for (const fit::CurveColumn& column : curves.columns) {
        columns.push_back(fmt::format("{}{}", column.shared ? "=" : "",
                                      fmt::join(curves.values(column, curve), " ")));
      }
      lines.push_back(fmt::format("{}{}: {}", curves.id(curve),
                                  curves.broken.at(curve) != 0 ? "!" : "",
                                  fmt::join(columns, " | ")));
    }
    return lines;
  }

  static fit::readers::CurveData file(std::string_view bytes, Names by = {}, Names columns = {}) {
    return {save("f", bytes), {}, std::move(columns), std::move(by)};
  }

  static fit::readers::CurveData arrays(const std::string& t, const std::string& y) {
    return {{}, {{"t", save("t.npy", t)}, {"y", save("y.npy", y)}}, {}, {}};
  }

  Names warnings;
};

TEST_F(CurveFiles, EveryDialectGivesTheCleanTable) {
  for (const char* text :
       {"id,t,y\na,0.5,1.25\na,1.5,2\nb,2.5,3.5\n",
        "\xEF\xBB\xBFID,T,Y\r\na,0.5,1.25\r\n\r\na,1.5,2\r\n,,\r\nb,2.5,3.5",
        "id\tt\ty\na\t0,5\t1,25\na\t1,5\t2\nb\t2,5\t3,5\n",
        "Export, 2024\nt;id;y\n0,5;a;1,25\n1,5;a;2,0\n2,5;b;3,5\n",
        "y against t by id\nid t y\na 0.5 1.25\na  1.5 2\nb 2.5 3.5\n",
        "id,run 7\nid,t,y\n,(ms),mV\na,0.5,1.25\nid,t,y\n\"a\",1.5,2\nb,2.5,3.5\n",
        "# y,note,id,t\n1.25,\"x, y\",a,0.5\n2,?,a,1.5\n3.5,,b,2.5\n"}) {
    EXPECT_THAT(shown(file(text, {"id"})), ElementsAre("a: 0.5 1.5 | 1.25 2", "b: 2.5 | 3.5"))
        << text;
  }
  EXPECT_THAT(shown(file("t;y\n0,5;1,5\n2,5;3,5\n")), ElementsAre("0: 0.5 2.5 | 1.5 3.5"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("f:6: the header is repeated")));
}

TEST_F(CurveFiles, IdsStayTextInTheOrderOfTheirFirstRows) {
  EXPECT_THAT(shown(file("id,t,y\n7,0,1\n007,0,2\n\"a,b\",0,3\n007,1,4\n7,1,5\n", {"Id"})),
              ElementsAre("7: 0 1 | 1 5", "007: 0 1 | 2 4", "a,b: 0 | 3"));
  EXPECT_THAT(shown(file("p,q,t,y\na/b,c,0,1\na,b/c,0,2\n", {"p", "q"})),
              ElementsAre("a/b/c: =0 | 1", "a/b/c: =0 | 2"));
}

TEST_F(CurveFiles, GapsStayAndABrokenRowSpoilsOnlyItsCurve) {
  EXPECT_THAT(shown(file("id,t,y\na,0,\na,NaN,1\n# note\nb,0,oops\nc,0\nd,0,1\n,0,2\n", {"id"})),
              ElementsAre("a: 0 nan nan | nan 1 nan", "b!: nan | nan", "c!: nan | nan", "d: 0 | 1",
                          ": 0 | 2"));
  EXPECT_THAT(warnings, ElementsAre("f:5: column y: 'oops' is not a finite number; if it means "
                                    "that there is no value, list it under the key fit.missing",
                                    "f:6: expected 3 cells in the row, found 2",
                                    HasSubstr("f:8: column id is empty")));
}

TEST_F(CurveFiles, ManyRowsGiveTheSameCurvesInEitherOrder) {
  constexpr std::size_t kCurves = 7000;
  for (const bool adjacent : {true, false}) {
    std::string text = "id,t,y\n";
    for (std::size_t row = 0; row < 5 * kCurves; ++row) {
      const std::size_t curve = adjacent ? row / 5 : row % kCurves;
      const std::size_t t = adjacent ? row % 5 : row / kCurves;
      const std::string y = curve % 1000 == 999 ? "?" : std::to_string(5 * curve + t);
      text += std::to_string(curve) + ',' + std::to_string(t) + ',' + y + '\n';
    }
    warnings.clear();
    const fit::Curves curves = read(file(text, {"id"}), {"y"});
    ASSERT_EQ(curves.count(), kCurves);
    std::size_t wrong = 0;
    for (std::size_t curve = 0; curve < kCurves; ++curve) {
      const bool right = curve % 1000 == 999 ? curves.broken[curve] != 0
                                             : curves.values(curves.columns[0], curve)[4] ==
                                                   static_cast<double>(5 * curve + 4);
      if (!right || curves.id(curve) != std::to_string(curve)) ++wrong;
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(warnings.size(), 6);
  }
}

TEST_F(CurveFiles, TheJobMayNameTheColumns) {
  for (const char* text : {"a,0,1\na,2,3\n", "My data\nname,time,signal\na,0,1\na,2,3\n"}) {
    EXPECT_THAT(shown(file(text, {"id"}, {"id", "t", "y"})), ElementsAre("a: 0 2 | 1 3"));
  }
  EXPECT_THAT(shown(file("5\n6\n", {}, {"y"}), {"y"}), ElementsAre("0: 5 6"));
}

TEST_F(CurveFiles, AnUnusableTableIsRefused) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"", "f: no rows of numbers"},
           {"id,t,y\n", "f: no rows of numbers"},
           {"id,t,y\n,s,V\n", "f: no rows of numbers"},
           {"1,2,3\n4,5,6\n", "as in columns: [t, counts]"},
           {"id,y,t,y\n1,2,3,4\n", "f:1: columns 2 and 4 are both named 'y'"},
           {"Id,ID,t,y\n1,2,3,4\n", "more than one column could be 'id'"},
           {"Title\nids,u,v\n1,2,3\n", "f:2: fit.by: there is no column 'id'; did"}}) {
    EXPECT_THAT(refusal([&] { shown(file(bad.text, {"id"})); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { shown(file("1,2,3\n", {}, {"t", "y"})); }),
              HasSubstr("f:1: the row has 3 cells, but fit.columns names 2"));
}

TEST_F(CurveFiles, APlainArrayIsACurveCurvesOrImages) {
  const std::vector<std::uint16_t> values{1, 2, 3, 4, 5, 6};
  EXPECT_THAT(shown(file(npy("<u2", "(6,)", values)), {"x", "value"}),
              ElementsAre("0: 0 1 2 3 4 5 | 1 2 3 4 5 6"));
  EXPECT_THAT(shown(file(npy("<u2", "(2, 3)", values, "True")), {"x", "value"}),
              ElementsAre("0: =0 1 2 | 1 3 5", "1: =0 1 2 | 2 4 6"));
  const std::vector<float> images{1, 7, 4, 10, 2, 8, 5, 11, 3, 9, 6, 12};
  EXPECT_THAT(shown(file(npy("<f4", "(2, 2, 3)", images, "True")), {"x", "y", "value"}),
              ElementsAre("0: =0 1 2 0 1 2 | =0 0 0 1 1 1 | 1 2 3 4 5 6",
                          "1: =0 1 2 0 1 2 | =0 0 0 1 1 1 | 7 8 9 10 11 12"));
}

TEST_F(CurveFiles, EveryNumberTypeIsRead) {
  using Bytes = std::vector<std::uint8_t>;
  for (const std::string& bytes :
       {npy(">i2", "(2,)", Bytes{0xFF, 0xFE, 0, 1}),
        npy(">f4", "(2,)", Bytes{0xC0, 0, 0, 0, 0x3F, 0x80, 0, 0}),
        npy("<f2", "(2,)", Bytes{0, 0xC0, 0, 0x3C}), npy<std::int64_t>("<i8", "(2L,)", {-2, 1})}) {
    EXPECT_THAT(shown(file(bytes), {"value"}), ElementsAre("0: -2 1"));
  }
}

TEST_F(CurveFiles, AnArrayMayBeATable) {
  const auto expected = ElementsAre("7: 0 1 | 1 3", "2.5: 0 | 2");
  EXPECT_THAT(shown(file(npy<double>("<f8", "(3, 3)", {7, 0, 1, 2.5, 0, 2, 7, 1, 3}), {"id"},
                         {"id", "t", "y"})),
              expected);
  EXPECT_THAT(shown(file(npy<double>("<f8", "(3, 3)", {7, 2.5, 7, 0, 0, 1, 1, 2, 3}, "True"),
                         {"id"}, {"id", "t", "y"})),
              expected);
  const std::string fields = "[('t', '<i4'), ('', '|V4'), ('id', '<U2'), ('y', '<i4')]";
  EXPECT_THAT(shown(file(npy<int>(fields, "(2,)", {1, 9, 0xB5, 'm', 2, 3, 9, 'a', 0, 4}), {"ID"})),
              ElementsAre("µm: 1 | 2", "a: 3 | 4"));
}

TEST_F(CurveFiles, NamedArraysBroadcast) {
  const std::string y = npy<float>("<f4", "(2, 2)", {1, NAN, INFINITY, 4});
  EXPECT_THAT(shown(arrays(npy<int>("<i4", "(2,)", {5, 6}), y), {"t", "x", "y"}),
              ElementsAre("0: =5 6 | =0 1 | 1 nan", "1!: =5 6 | =0 1 | nan 4"));
  EXPECT_THAT(warnings, ElementsAre("y.npy: curve 1 has an infinite y"));
  EXPECT_THAT(shown(arrays(npy<int>("<i4", "(2, 1)", {5, 6}), y), {"t"}),
              ElementsAre("0: 5 5", "1: 6 6"));
  EXPECT_THAT(shown(arrays(npy<int>("<i4", "(2, 2)", {5, 6, 5, 6}), y), {"t"}),
              ElementsAre("0: =5 6", "1: =5 6"));
  EXPECT_THAT(
      refusal([&] { shown(arrays(npy<int>("<i4", "(3,)", {1, 2, 3}), y)); }),
      HasSubstr("y.npy: the array's shape is (2, 2), which does not broadcast with the (3) of t"));
}

TEST_F(CurveFiles, AnUnusableArrayOfCurvesIsRefused) {
  const std::vector<float> values(4);
  for (const BadInput& bad : std::vector<BadInput>{
           {npy("<f4", "(5,)", values), "cut short"},
           {npy("<f4", "(4294967296, 4294967296)", values), "cut short"},
           {npy("<f4", "(0, 4)", values), "the array is empty"},
           {npy("<f4", "()", values), "a single number"},
           {npy("<f4", "(1, 1, 2, 2)", values), "shape is (1, 1, 2, 2); expected"},
           {npy("<f4", "(-4,)", values), "the .npy header is damaged"},
           {npy("<c8", "(2,)", values), "type '<c8' as numbers"},
           {npy("[('value', '|O')]", "(2,)", values), ".astype(str)"},
           {npy("[('value', '<f4', (2,))]", "(2,)", values), "holds an array"}}) {
    EXPECT_THAT(refusal([&] { shown(file(bad.text), {"value"}); }), HasSubstr(bad.message));
  }
  const std::string matrix = npy("<f4", "(2, 2)", values);
  EXPECT_THAT(refusal([&] { shown(file(matrix, {"x"})); }), HasSubstr("leave fit.by out"));
  EXPECT_THAT(refusal([&] { shown(file(matrix, {}, {"t"})); }), HasSubstr("has 2 columns"));
}

TEST_F(CurveFiles, CurvesBeyondMemoryAreRefusedAtOnce) {
  const std::vector<char> values(2'000'000);
  EXPECT_THROW(
      read(arrays(npy("|u1", "(2000000, 1)", values), npy("|u1", "(2000000,)", values)), {"t"}),
      MachineError);
}

}  // namespace
}  // namespace swarmfit
