#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "apps/fit/result_table.hpp"
#include "apps/pose/job.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "base/bytes.hpp"
#include "formats/result_writer.hpp"
#include "job/job.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

// A block of results, given row after row.
struct ResultRows {
  std::size_t count = 0;
  std::vector<std::string> texts;
  std::vector<double> numbers;
};

Table id_and(const std::vector<std::string>& numbers) {
  Table header;
  header.add_texts("id");
  for (const std::string& name : numbers) {
    header.add_numbers(name,
                       name.ends_with("_sd") ? ColumnKind::standard_error : ColumnKind::number);
  }
  return header;
}

// Awkward ids and any finite bits, in enough rows to be written and read on several threads.
ResultRows random_rows() {
  constexpr std::array<std::string_view, 10> kPieces{"a", "0", ",",  ";",    "\"",
                                                     " ", "é", "\n", "\r\n", "\t"};
  std::mt19937_64 random(1);
  ResultRows rows;
  for (rows.count = 0; rows.count < 60'000; ++rows.count) {
    std::string& id = rows.texts.emplace_back();
    while (random() % 4 != 0) id += kPieces[random() % kPieces.size()];
    while (rows.numbers.size() < 4 * rows.texts.size()) {
      const auto value = std::bit_cast<double>(random());
      if (std::isfinite(value)) rows.numbers.push_back(value);
    }
  }
  return rows;
}

class Results : public InScratchFolder {
 protected:
  Results() {
    summary.timing.total_ms = 1.5;
    summary.job_as_json = [] {
      return job::job_to_json(job::make_job({job::parse_assignment("minimize.function=sphere")}));
    };
    summary.device = "cpu";
    summary.version = "1.2";
  }

  std::filesystem::path write(const char* output, const Table& columns,
                              const std::vector<ResultRows>& blocks) {
    const auto writer = formats::open_results(output, {}, overview);
    writer->begin(columns);
    for (const ResultRows& rows : blocks) {
      Table block(rows.count);
      std::size_t text = 0;
      std::size_t number = 0;
      const auto fill = [&](auto column, const auto& cells, std::size_t place) {
        for (std::size_t row = 0; row < rows.count; ++row) {
          column[row] = cells[row * cells.size() / rows.count + place];
        }
      };
      for (const Column& column : columns.columns()) {
        if (column.is_text()) {
          fill(block.add_texts(column.name), rows.texts, text++);
        } else {
          fill(block.add_numbers(column.name, column.kind), rows.numbers, number++);
        }
      }
      writer->write(block);
      summary.rows += rows.count;
    }
    return writer->finish(summary);
  }

  std::string printed(const char* output, const Table& columns, const ResultRows& rows) {
    testing::internal::CaptureStdout();
    write(output, columns, {rows});
    return testing::internal::GetCapturedStdout();
  }

  formats::RunSummary summary;
  std::vector<std::string> overview;
};

TEST_F(Results, CsvKeepsIdsAsTextThatNoSpreadsheetRuns) {
  const ResultRows rows{
      7, {"007", "a,b", "=1+1", "-5", "-x", "@\"", "<b>"}, {0.1, kEmpty, 1e-7, 3, 4, 5, 6}};
  EXPECT_EQ(load(write("r.CSV", id_and({"cost"}), {rows})),
            "id,cost\n007,0.1\n\"a,b\",\n'=1+1,1e-07\n-5,3\n'-x,4\n\"'@\"\"\",5\n<b>,6\n");
}

TEST_F(Results, ADashWritesOnlyCsvToStdout) {
  Table columns;
  columns.add_numbers("evaluations", ColumnKind::integer);
  EXPECT_EQ(printed("-", columns, {1, {}, {1e16}}), "evaluations\n10000000000000000\n");
}

TEST_F(Results, JsonHoldsRowsTimingAndJob) {
  const json file = json::parse(load(
      write("r.json", id_and({"cost"}), {{}, {1, {"=1"}, {kEmpty}}, {1, {"caf\xE9\""}, {0.1}}})));
  EXPECT_EQ(file["results"],
            json::parse(R"([{"id": "=1", "cost": null}, {"id": "caf\ufffd\"", "cost": 0.1}])"));
  EXPECT_EQ(file["timing"]["total_ms"], 1.5);
  EXPECT_EQ(file["timing"].size(), 8);
  EXPECT_EQ(file["job"]["seed"], 1);
  EXPECT_EQ(file["job"]["minimize"], json::parse(R"({"function": "sphere", "dimensions": 2})"));
  EXPECT_EQ(file["device"], "cpu");
  EXPECT_EQ(file["version"], "1.2");
}

TEST_F(Results, AnInterruptedRunLeavesAWellFormedPartialFile) {
  summary.interrupted = true;
  EXPECT_EQ(json::parse(load(write("r.json", id_and({}), {})))["results"], json::array());
  EXPECT_THAT(files(), ElementsAre("r.partial.json"));
}

TEST_F(Results, RandomRowsReadBackFromCsv) {
  const ResultRows rows = random_rows();
  pose::Faces faces;
  pose::readers::open_landmarks(write("r.csv", id_and({"x0", "y0", "x1", "y1"}), {rows}), {})
      ->read(rows.count + 1, faces);
  EXPECT_EQ(faces.ids, rows.texts);
  EXPECT_EQ(faces.coordinates, rows.numbers);
}

TEST_F(Results, RandomRowsReadBackFromJson) {
  const ResultRows rows = random_rows();
  const json file = json::parse(load(write("r.json", id_and({"a", "b", "c", "d"}), {rows})));
  ResultRows back;
  for (const json& row : file["results"]) {
    back.texts.push_back(row["id"]);
    for (const char* name : {"a", "b", "c", "d"}) back.numbers.push_back(row[name]);
  }
  EXPECT_EQ(back.texts, rows.texts);
  EXPECT_EQ(back.numbers, rows.numbers);
}

TEST_F(Results, AFullDiskIsReportedFromTheThreads) {
  EXPECT_THROW(write("/dev/full", id_and({"a", "b", "c", "d"}), {random_rows()}), MachineError);
}

TEST_F(Results, AnUnknownExtensionIsRefused) {
  EXPECT_THAT(refusal([] { formats::open_results("r.xlsx", {}); }),
              HasSubstr("must end in .csv, .json or .npz"));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Results, PosesPrintAsAShortTable) {
  overview = pose::PoseJob().overview_columns();
  Table columns = id_and({});
  columns.add_texts("status");
  for (const char* name : {"yaw_deg", "pitch_deg", "roll_deg", "tx_mm", "ty_mm", "tz_mm", "rvec_x",
                           "focal_px", "cost", "rms_px"}) {
    columns.add_numbers(name);
  }
  const std::string text =
      printed("", columns, {12, std::vector<std::string>(24, "ok"), std::vector(120, 1.2345)});
  EXPECT_THAT(text, StartsWith("id  status  yaw_deg  pitch_deg  roll_deg  tx_mm  ty_mm  tz_mm  "
                               "focal_px    cost  rms_px\nok  ok         1.23       1.23"));
  EXPECT_THAT(text, HasSubstr("\n... 2 more"));
  EXPECT_THAT(text, HasSubstr("\n12 rows on cpu in 1.50 ms\n"));
}

TEST_F(Results, FitsPrintWithTheirErrors) {
  const auto columns = id_and({"cost", "a", "a_sd", "tau", "tau_sd"});
  const std::vector<double> first{1.23456789, 1234.5678, 12.3, 0.4567123, 0.00123};
  EXPECT_THAT(printed("", columns, {1, {"s1"}, first}),
              StartsWith("id    s1\ncost  1.23457\na     1235 ± 12\ntau   0.4567 ± 0.0012\n\n"));
  std::vector<double> both = first;
  both.insert(both.end(), {kEmpty, 3, kEmpty, 1.23456e-9, 2e-11});
  EXPECT_THAT(printed("", columns, {2, {"s1", "s2"}, both}),
              StartsWith("id     cost     a             tau\n"
                         "s1  1.23457  1235 ± 12     0.4567 ± 0.0012\n"
                         "s2        -     3       1.235e-09 ± 2e-11\n"));
}

TEST_F(Results, AParameterNamedLikeAnErrorIsNotTakenForOne) {
  const Table columns = fit::with_first_columns(std::vector<std::string>{"cost_sd"});
  EXPECT_THAT(printed("", columns, {1, {"s1", "ok"}, {7, 3, 0.5, 1, 1, 1}}),
              HasSubstr("cost         7\ncost_sd      3.00 ± 0.50\n"));
}

TEST(Table, KeepsItsCellsInPlaceAndFindsThemByName) {
  Table table(2);
  const std::span<double> cost = table.add_numbers("cost");
  const std::span<std::string> id = table.add_texts("id");
  for (int i = 0; i < 100; ++i) table.add_numbers(fmt::format("x[{}]", i));
  cost[1] = 5;
  id[0] = "a";
  Table loaded;
  from_bytes(to_bytes(table), loaded);
  EXPECT_THAT(loaded.numbers("cost"), ElementsAre(testing::IsNan(), 5));
  EXPECT_THAT(loaded.texts("id"), ElementsAre("a", ""));
  EXPECT_TRUE(loaded.has("x[99]") && !loaded.has("x"));
  EXPECT_THROW(static_cast<void>(loaded.numbers("id")), std::out_of_range);
}

TEST(Table, GetsEmptyCellsForColumnsThatWereAddedLater) {
  Table saved(1);
  saved.add_numbers("cost")[0] = 5;
  Table header;
  header.add_texts("note");
  header.add_numbers("cost");
  header.add_numbers("later");
  saved.take_columns_of(header);
  EXPECT_EQ(saved.columns().at(1).name, "cost");
  EXPECT_THAT(saved.numbers("cost"), ElementsAre(5));
  EXPECT_THAT(saved.numbers("later"), ElementsAre(testing::IsNan()));
  EXPECT_THAT(saved.texts("note"), ElementsAre(""));
}

TEST_F(Results, AWideRowPrintsAsAnElidedList) {
  Table columns;
  columns.add_texts("status");
  columns.add_numbers("cost");
  for (int i = 0; i < 1000; ++i) columns.add_numbers(fmt::format("x[{}]", i));
  columns.add_texts("stop");
  const std::string text = printed("", columns, {1, {"ok", "stall"}, std::vector(1001, 0.25)});
  EXPECT_THAT(text, StartsWith("status  ok\ncost    0.25\nx[0]    0.25\n"));
  EXPECT_THAT(text, HasSubstr("x[9]    0.25\n...     985 more"));
  EXPECT_THAT(text, HasSubstr("x[999]  0.25\nstop    stall\n"));
  EXPECT_THAT(text, EndsWith("polish 0.00 ms\n"));
}

}  // namespace
}  // namespace swarmfit
