// One face in iBUG's .pts: "n_points: 68", then a point to a line between braces.
#include "apps/pose/readers/landmark_formats.hpp"
#include "formats/cells.hpp"
#include "formats/input_file.hpp"
#include "formats/row_reader.hpp"

namespace swarmfit::pose::readers {
namespace {

// Returns why the line cannot be read, or nothing. `cells` is scratch space.
std::string add_point(std::string_view text, formats::Cells& cells, std::vector<double>& points) {
  formats::split_cells(text, ' ', cells);
  if (cells.size() != 2 || cells[0].ends_with(',') || cells[1].ends_with(',')) {
    return fmt::format("expected x and y with a blank between them, found '{}'", excerpt(text));
  }
  if (points.size() == 2 * kMostPoints) {
    return fmt::format("more points than the limit of {}", kMostPoints);
  }
  const auto x = formats::cell_number(cells[0], '.');
  const auto y = formats::cell_number(cells[1], '.');
  if (!x || !y) return formats::why_no_number(cells[x ? 1 : 0], '.');
  // Pixels count from 1, which leaves 0 0 and -1 -1 to mark a point that was not labelled.
  const bool labelled = *x != *y || (*x != 0 && *x != -1);
  points.push_back(labelled ? *x - 1 : formats::kMissing);
  points.push_back(labelled ? *y - 1 : formats::kMissing);
  return {};
}

}  // namespace

std::vector<ParsedFace> parse_pts(const fs::path& file) {
  formats::RowReader reader(std::make_unique<std::ifstream>(formats::open_input(file)), file);
  std::size_t line = 1;
  const auto place = [&] { return fmt::format("{}:{}", file.string(), line); };
  ParsedFace face;
  face.image = file.stem().string();
  std::optional<double> declared;
  bool opened = false;
  bool closed = false;
  formats::Cells cells;
  for (auto rows = reader.next(); !rows.empty(); rows = reader.next()) {
    for (const formats::Row& row : rows) {
      line = row.line;
      const std::string_view text = trim(row.text);
      if (text.starts_with('#') || text.starts_with("//")) continue;
      if (closed) refuse(place(), "text follows the closing brace; a .pts file holds one face");
      if (!opened && lowercase(text).starts_with("n_points")) {
        declared = parse_number(trim(text.substr(text.find(':') + 1)));
      } else if (!opened) {
        opened = text == "{";
      } else if (text == "}") {
        closed = true;
      } else if (const auto fault = add_point(text, cells, face.coordinates); !fault.empty()) {
        refuse(place(), "{}", fault);
      }
    }
  }
  if (!opened) refuse(place(), "expected the points between lines with {{ and }}");
  if (!closed) refuse(place(), "the file is cut short: it has no closing brace");
  const std::size_t points = face.coordinates.size() / 2;
  if (declared && *declared != static_cast<double>(points)) {
    refuse(place(), "n_points is {}, but {} points are listed", *declared, points);
  }
  return {face};
}

}  // namespace swarmfit::pose::readers
