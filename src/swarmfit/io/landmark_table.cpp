// Landmarks in a table, a face to a row: id,x0,y0,x1,y1,...
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <numeric>

#include "swarmfit/core/error.hpp"
#include "swarmfit/io/landmark_formats.hpp"
#include "swarmfit/io/table.hpp"
#include "swarmfit/io/text.hpp"

namespace swarmfit {
namespace {

constexpr std::string_view kExpected = "expected a face to a row, as id,x0,y0,x1,y1,...";
// Below this, starting threads costs more than they save.
constexpr std::size_t kFewestCellsForThreads = 200'000;

struct Layout {
  std::optional<std::size_t> id;
  std::vector<std::size_t> coordinates;  // the columns of x0, y0, x1, y1, ...
};

struct Coordinate {
  std::size_t point = 0;
  char axis = 'x';
  auto operator<=>(const Coordinate&) const = default;
};

// x0, X_0, x[0], y 12 and the like, with or without a unit: x0 (px).
std::optional<Coordinate> coordinate_named(std::string_view heading) {
  std::string name = lowercase(heading);
  std::erase_if(name,
                [](char c) { return std::string_view("_ .-[]()").find(c) != std::string::npos; });
  if (!name.starts_with('x') && !name.starts_with('y')) return std::nullopt;
  const std::string_view number =
      std::string_view(name).substr(1, name.size() - (name.ends_with("px") ? 3 : 1));
  Coordinate coordinate{.axis = name[0]};
  const auto [stop, error] = std::from_chars(number.begin(), number.end(), coordinate.point);
  if (error != std::errc{} || stop != number.end()) return std::nullopt;
  return coordinate;
}

bool is_header(const std::vector<std::string>& names) {
  const auto coordinates = std::ranges::count_if(
      names, [](const std::string& name) { return coordinate_named(name).has_value(); });
  return coordinates >= 4;
}

bool holds_words(const Table& table, std::size_t column) {
  Cells cells;
  const auto words = std::ranges::count_if(table.preview(), [&](const Row& row) {
    return table.split(row, cells) && !table.number(cells[column]);
  });
  return 2 * words > std::ssize(table.preview());
}

std::optional<std::size_t> id_column(const Table& table) {
  for (const char* name : {"id", "name", "image", "file", "filename", "path", "frame", "face"}) {
    if (const auto column = table.column(name)) return column;
  }
  const std::string& first = table.header().front();
  if (first.empty() || (!coordinate_named(first) && holds_words(table, 0))) return 0;
  return std::nullopt;
}

Layout layout_from_header(const Table& table) {
  const std::vector<std::string>& header = table.header();
  const std::string place = table.place(table.header_line());
  std::map<Coordinate, std::size_t> columns;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto coordinate = coordinate_named(header[column]);
    if (!coordinate) continue;
    const auto [earlier, is_new] = columns.emplace(*coordinate, column);
    if (is_new) continue;
    if (header[column][0] == header[earlier->second][0]) {
      throw InputError(fmt::format("{}: column {} appears twice", place, excerpt(header[column])));
    }
    // Where both are given, x_0 is in the image and X_0 in space.
    if (header[column][0] == coordinate->axis) earlier->second = column;
  }

  Layout layout{.id = id_column(table), .coordinates = {}};
  const std::size_t first = std::min<std::size_t>(columns.begin()->first.point, 1);
  for (std::size_t point = first; point <= columns.rbegin()->first.point; ++point) {
    for (const char axis : {'x', 'y'}) {
      const auto column = columns.find({.point = point, .axis = axis});
      if (column == columns.end()) {
        throw InputError(fmt::format("{}: column {}{} is missing", place, axis, point));
      }
      layout.coordinates.push_back(column->second);
    }
  }
  return layout;
}

Layout layout_by_position(const Table& table) {
  const std::size_t width = table.width();
  if (width < 4) throw InputError(fmt::format("{}: no faces found; {}", table.name(), kExpected));
  if (table.header_line() != 0) {
    throw InputError(fmt::format("{}: the header names no landmarks; {}",
                                 table.place(table.header_line()), kExpected));
  }

  Layout layout{.id = {}, .coordinates = std::vector<std::size_t>(width - (width % 2))};
  const bool words_last = holds_words(table, width - 1);
  const bool words_first = holds_words(table, 0);
  if (width % 2 == 1 ? words_first && words_last : words_first || words_last) {
    throw InputError(fmt::format("{}: without a header it is unclear what the {} columns are; {}",
                                 table.name(), width, kExpected));
  }
  if (width % 2 == 1) layout.id = words_last ? width - 1 : 0;
  std::iota(layout.coordinates.begin(), layout.coordinates.end(), layout.id == 0U ? 1 : 0);
  return layout;
}

class LandmarkTable final : public LandmarkSource {
 public:
  LandmarkTable(const std::filesystem::path& file, Warn warn)
      : table_(file, is_header),
        layout_(table_.header().empty() ? layout_by_position(table_) : layout_from_header(table_)),
        broken_rows_(std::move(warn)) {
    if (table_.expected_rows() == 0) {
      throw InputError(fmt::format("{}: no faces found below the header", table_.name()));
    }
    if (layout_.coordinates.size() > 2 * kMostPoints) {
      throw InputError(fmt::format("{}: {} points to a face is over the limit of {}", table_.name(),
                                   layout_.coordinates.size() / 2, kMostPoints));
    }
  }

  [[nodiscard]] std::string name() const override { return table_.name(); }
  [[nodiscard]] int points() const override {
    return static_cast<int>(layout_.coordinates.size() / 2);
  }
  [[nodiscard]] std::size_t expected_faces() const override { return table_.expected_rows(); }

  void read(std::size_t most, Faces& faces) override {
    const std::size_t likely = std::min(most, expected_faces());
    faces.coordinates.reserve(likely * layout_.coordinates.size());
    std::size_t count = 0;
    while (count < most) {
      const std::span<const Row> rows = table_.next(most - count);
      if (rows.empty()) break;
      // Never shrinks here: a block that is used again would be zeroed again, on one thread.
      if (!holds(faces, count + rows.size())) resize(faces, count + rows.size());
      convert(rows, faces, count);
      count += rows.size();
    }
    resize(faces, count);
  }

 private:
  [[nodiscard]] bool holds(const Faces& faces, std::size_t count) const {
    return std::min({faces.ids.size(), faces.broken.size(),
                     faces.coordinates.size() / layout_.coordinates.size()}) >= count;
  }

  void resize(Faces& faces, std::size_t count) const {
    faces.ids.resize(count);
    faces.coordinates.resize(count * layout_.coordinates.size());
    faces.broken.resize(count);
  }

  void convert(std::span<const Row> rows, Faces& faces, std::size_t first) {
    const std::size_t stride = layout_.coordinates.size();
#pragma omp parallel if (expected_faces() * stride >= kFewestCellsForThreads && rows.size() > 64)
    {
      Cells cells;
#pragma omp for schedule(dynamic, 64) nowait
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t face = first + i;
        const auto coordinates = std::span(faces.coordinates).subspan(face * stride, stride);
        const bool readable = table_.split(rows[i], cells) && convert_cells(cells, coordinates);
        if (!readable) std::ranges::fill(coordinates, kMissing);
        faces.broken[face] = readable ? 0 : 1;
        const bool has_id = layout_.id && *layout_.id < cells.size();
        faces.ids[face] = has_id ? unquote(cells[*layout_.id]) : std::to_string(rows_read_ + i);
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (faces.broken[first + i] != 0) broken_rows_.report([&] { return fault(rows[i]); });
    }
    rows_read_ += rows.size();
  }

  [[nodiscard]] bool convert_cells(const Cells& cells, std::span<double> coordinates) const {
    for (std::size_t i = 0; i < coordinates.size(); ++i) {
      const auto value = table_.number(cells[layout_.coordinates[i]]);
      if (!value) return false;
      coordinates[i] = *value;
    }
    drop_half_points(coordinates);
    return true;
  }

  [[nodiscard]] std::string fault(const Row& row) const {
    Cells cells;
    if (!table_.split(row, cells)) return table_.wrong_width(row, cells);
    const auto column = std::ranges::find_if(
        layout_.coordinates, [&](std::size_t c) { return !table_.number(cells[c]); });
    return table_.no_number(row, cells, *column);
  }

  Table table_;
  Layout layout_;
  BrokenRows broken_rows_;
  std::size_t rows_read_ = 0;
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_table(const std::filesystem::path& file, Warn warn) {
  return std::make_unique<LandmarkTable>(file, std::move(warn));
}

}  // namespace swarmfit
