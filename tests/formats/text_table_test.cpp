#include "formats/text_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <random>

#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

formats::TextTable table_of(std::string_view text) {
  return {text, "t.csv", [](const std::vector<std::string>& names) {
            return !names.empty() && lowercase(names.front()) == "id";
          }};
}

// Each row as "id=number,number", or as what is wrong with it.
std::vector<std::string> rows_of(std::string_view text) {
  formats::TextTable table = table_of(text);
  std::vector<std::string> rows;
  formats::Cells cells;
  const auto describe = [&](const formats::Row& row) {
    if (!table.split(row, cells)) return table.wrong_width(row, cells);
    std::vector<double> numbers;
    for (std::size_t column = 1; column < table.width(); ++column) {
      const auto number = table.number(cells[column]);
      if (!number) return table.no_number(row, cells, column);
      numbers.push_back(*number);
    }
    return fmt::format("{}={}", formats::unquote(cells[0]), fmt::join(numbers, ","));
  };
  for (auto block = table.next(1000); !block.empty(); block = table.next(1000)) {
    for (const formats::Row& row : block) rows.push_back(describe(row));
  }
  return rows;
}

TEST(Table, EveryDialectGivesTheCleanResult) {
  for (const char* text : {
           "id,a,b\np,1.5,-2\nq,1234.25,4\n",
           "\xEF\xBB\xBFID,A,B\r\np,1.5,-2\r\nq,1234.25,4",
           "id,a,b\rp,1.5,-2\rq,1234.25,4\r",
           "id\ta\tb\np\t1.5\t-2\nq\t1234.25\t4\n",
           "id\ta\tb\np\t1,5\t-2\nq\t1234,25\t4\n",
           "sep=;\nid;a;b\np;1,5;-2\nq;1.234,25;4\n",
           "id|a|b\np|1.5|-2\nq|1234.25|4\n",
           "id, a, b\np, 1.5, -2\nq , 1234.25 , 4\n",
           "  id   a  b\n  p  1.5 -2 \nq\t1234.25   4\n",
           "\"id\",\"a\",\"b\"\n\"p\",\"1.5\",\"-2\"\n\"q\",\"1,234.25\",\"+4e0\"\n",
           "id,a,b\np,\"1,5\",\xE2\x88\x92\x32\nq,\"1234,25\",4\n",
           "Run 7; 5\" faces, left\n\nid,a,b\n\np,1.5,-2\n,,\nq,1234.25,4\n\n",
           "id,a,b,\np,1.5,-2,\nq,1234.25,4,,\n",
           "# id a b\np 1.5 -2\nq 1234.25 4\n",
           "id,a,b\n,(px),(px)\np,1.5,-2\nid,a,b\nq,1234.25,4\n",
           "A title\np,1.5,-2\nq,1234.25,4\n",
       }) {
    EXPECT_THAT(rows_of(text), ElementsAre("p=1.5,-2", "q=1234.25,4")) << text;
  }
}

TEST(Table, QuotesHideSeparatorsAndLineBreaks) {
  EXPECT_THAT(
      rows_of("id,a\n\"p,\"\"q\"\"\nr\",1\n\" s \",2\nt,x\n"),
      ElementsAre("p,\"q\"\nr=1", " s =2", "t.csv:5: column a: 'x' is not a finite number"));
}

TEST(Table, AStrayQuoteDoesNotSwallowLaterRows) {
  EXPECT_THAT(rows_of("id,a\n\"p,1\n5\"q,2\n\"r\",3\n"), ElementsAre("\"p=1", "5\"q=2", "r=3"));
}

TEST(Table, MissingValuesAreNaN) {
  EXPECT_THAT(rows_of("id,a,b,c,d\np,,NaN,NA,#N/A\n"), ElementsAre("p=nan,nan,nan,nan"));
}

TEST(Table, WhatCannotBeReadIsNamed) {
  EXPECT_THAT(rows_of("id,a,b\np,1.5\nq,1.5,2.5,3\nr,inf,1.5\ns,1.5,\"1,234\"\n"),
              ElementsAre("t.csv:2: expected 3 cells in the row, found 2",
                          "t.csv:3: expected 3 cells in the row, found 4",
                          "t.csv:4: column a: 'inf' is not a finite number",
                          HasSubstr("t.csv:5: column b: '1,234' is ambiguous")));
  EXPECT_THAT(refusal([] { table_of({"\xFF\xFEi\0d\0", 6}); }), HasSubstr("t.csv: this is UTF-16"));
  EXPECT_THAT(refusal([] { table_of("id\n" + std::string(7'000'000, 'x')); }),
              HasSubstr("t.csv:2: the row is longer than the limit"));
}

TEST(Table, RowsSurviveTheEndsOfTheBuffer) {
  constexpr int kRows = 30'000;
  const std::string padding(500, 'x');
  std::string text = "id,a\r\n";
  for (int i = 0; i < kRows; ++i) text += fmt::format("\"{}\n\",{}\r\n", padding, i);
  EXPECT_NEAR(static_cast<double>(table_of(text).expected_rows()), kRows, kRows * 0.01);

  const std::vector<std::string> rows = rows_of(text + "last\r\n");
  ASSERT_EQ(rows.size(), kRows + 1);
  for (int i = 0; i < kRows; ++i) ASSERT_EQ(rows[i], fmt::format("{}\n={}", padding, i));
  EXPECT_THAT(rows.back(), HasSubstr("t.csv:60002:"));
}

TEST(Table, ShortDecimalsRoundAsTheLibraryDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000; ++i) {
    const double value = std::ldexp(std::normal_distribution()(random), i % 50);
    const std::string cell = fmt::format("{:.{}f}", value, i % 17);
    ASSERT_EQ(formats::cell_number(cell, '.'), std::stod(cell)) << cell;
  }
}

}  // namespace
}  // namespace swarmfit
