// One face in iBUG's .pts: "n_points: 68", then a point to a line between braces.
#include <fmt/format.h>

#include "apps/pose/readers/landmark_collector.hpp"
#include "formats/cells.hpp"
#include "formats/input_file.hpp"
#include "formats/row_reader.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::pose::readers {
namespace {

class PtsParser {
 public:
  explicit PtsParser(std::string name) : name_(std::move(name)) {}

  void take(const formats::Row& row) {
    line_ = row.line;
    const std::string_view text = trim(row.text);
    if (text.starts_with('#') || text.starts_with("//")) return;
    if (closed_) refuse("text follows the closing brace; a .pts file holds one face");
    if (!opened_) {
      opened_ = text == "{";
      take_heading(lowercase(text));
    } else if (text == "}") {
      closed_ = true;
    } else {
      take_point(text);
    }
  }

  std::vector<double> finish() {
    if (!opened_) refuse("expected the points between lines with { and }");
    if (!closed_) refuse("the file is cut short: it has no closing brace");
    const std::size_t points = coordinates_.size() / 2;
    if (declared_ && *declared_ != static_cast<double>(points)) {
      refuse(fmt::format("n_points is {}, but {} points are listed", *declared_, points));
    }
    return std::move(coordinates_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", name_, line_, cause));
  }

  void take_heading(std::string_view text) {
    if (text.starts_with("n_points"))
      declared_ = parse_number(trim(text.substr(text.find(':') + 1)));
  }

  void take_point(std::string_view text) {
    formats::split_cells(text, ' ', cells_);
    if (cells_.size() != 2 || cells_[0].ends_with(',') || cells_[1].ends_with(',')) {
      refuse(fmt::format("expected x and y with a blank between them, found '{}'", excerpt(text)));
    }
    if (coordinates_.size() == 2 * kMostPoints)
      refuse(fmt::format("more points than the limit of {}", kMostPoints));
    const double x = number(cells_[0]);
    const double y = number(cells_[1]);
    // Pixels count from 1, which leaves 0 0 and -1 -1 to mark a point that was not labelled.
    const bool labelled = x != y || (x != 0 && x != -1);
    coordinates_.push_back(labelled ? x - 1 : formats::kMissing);
    coordinates_.push_back(labelled ? y - 1 : formats::kMissing);
  }

  [[nodiscard]] double number(std::string_view cell) const {
    const auto value = formats::cell_number(cell, '.');
    if (!value) refuse(formats::why_no_number(cell, '.'));
    return *value;
  }

  std::string name_;
  std::size_t line_ = 1;
  std::optional<double> declared_;
  bool opened_ = false;
  bool closed_ = false;
  formats::Cells cells_;
  std::vector<double> coordinates_;
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_pts(const std::filesystem::path& file) {
  formats::RowReader reader(std::make_unique<std::ifstream>(formats::open_input(file)),
                            file.string());
  PtsParser parser(file.string());
  for (auto rows = reader.next(); !rows.empty(); rows = reader.next()) {
    for (const formats::Row& row : rows) parser.take(row);
  }
  std::vector<ParsedFace> parsed(1);
  parsed[0].image = file.stem().string();
  parsed[0].coordinates = parser.finish();
  const std::size_t points = commonest_point_count(parsed);
  return collect_faces(file, std::move(parsed), points, {});
}

}  // namespace swarmfit::pose::readers
