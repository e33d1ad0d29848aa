// Landmarks in a table, a face to a row: plain CSV, OpenFace, CelebA and WFLW.
#include <algorithm>

#include "apps/pose/readers/landmark_columns.hpp"
#include "apps/pose/readers/landmark_formats.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

// Below this, starting threads costs more than they save.
constexpr std::size_t kFewestCellsForThreads = 200'000;
constexpr std::size_t kRowsInATask = 64;  // enough to outweigh the cost of handing it out

// Empty if the table has no such column, or the row stops short of it.
std::string_view cell_at(const formats::Cells& cells, std::optional<std::size_t> column) {
  return column && *column < cells.size() ? cells[*column] : std::string_view();
}

class LandmarkTable final : public LandmarkSource {
 public:
  LandmarkTable(const fs::path& file, const formats::Warn& warn, LandmarkFormat format)
      : table_(file, names_landmarks),
        columns_(find_landmark_columns(table_, format)),
        broken_rows_(warn) {
    if (table_.expected_rows() == 0) refuse(table_.name(), "no faces found below the header");
    const std::size_t points = columns_.coordinates.size() / 2;
    check_point_count(table_.name(), points);
    describe(table_.name(), points, table_.expected_rows());
  }

 private:
  void read_next(std::size_t most, Faces& faces) override {
    const std::size_t likely = std::min(most, expected_faces());
    faces.coordinates.reserve(likely * columns_.coordinates.size());
    std::size_t count = 0;
    while (count < most) {
      const std::span<const formats::Row> rows = table_.next(most - count);
      if (rows.empty()) break;
      // Shrink only at the end. Growing a reused block again would fill it with zeros, on one
      // thread.
      resize(faces, std::max(count + rows.size(), faces.ids.size()));
      convert(rows, faces, count);
      count += rows.size();
    }
    resize(faces, count);
  }

  void resize(Faces& faces, std::size_t count) const {
    faces.ids.resize(count);
    faces.coordinates.resize(count * columns_.coordinates.size());
    faces.broken.resize(count);
    faces.confidences.clear();
    faces.image_sizes.resize(count * columns_.image_size.size());
    faces.frames.resize(columns_.frame ? count : 0);
    faces.persons.resize(columns_.person ? count : 0);
  }

  void convert(std::span<const formats::Row> rows, Faces& faces, std::size_t first) {
    const std::size_t stride = columns_.coordinates.size();
#pragma omp parallel if (expected_faces() * stride >= kFewestCellsForThreads && \
                             rows.size() > kRowsInATask)
    {
      formats::Cells cells;
#pragma omp for schedule(dynamic, kRowsInATask) nowait
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const bool readable =
            table_.split(rows[i], cells) && convert_numbers(cells, faces, first + i);
        if (!readable) mark_missing(faces, first + i);
        faces.broken[first + i] = readable ? 0 : 1;
        label(cells, rows_read_ + i, faces, first + i);
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (columns_.ids_repeat) faces.ids[first + i] = ids_.next(faces.ids[first + i]);
      if (faces.broken[first + i] != 0) broken_rows_.report([&] { return fault(rows[i]); });
    }
    rows_read_ += rows.size();
  }

  static std::span<double> part(std::vector<double>& values,
                                const std::vector<std::size_t>& columns, std::size_t face) {
    return std::span(values).subspan(face * columns.size(), columns.size());
  }

  [[nodiscard]] bool convert_cells(const formats::Cells& cells,
                                   const std::vector<std::size_t>& columns,
                                   std::span<double> values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto value = table_.number(cells[columns[i]]);
      if (!value) return false;
      values[i] = *value;
    }
    return true;
  }

  [[nodiscard]] bool convert_numbers(const formats::Cells& cells, Faces& faces,
                                     std::size_t face) const {
    // OpenFace fills a lost frame with zeros, or with its last guess.
    if (columns_.success && says_no(cells[*columns_.success])) {
      mark_missing(faces, face);
      return true;
    }
    const auto coordinates = part(faces.coordinates, columns_.coordinates, face);
    const auto size = part(faces.image_sizes, columns_.image_size, face);
    if (!convert_cells(cells, columns_.coordinates, coordinates)) return false;
    if (!convert_cells(cells, columns_.image_size, size)) return false;
    drop_half_points(coordinates);
    if (!size.empty()) drop_half_size(size.first<2>());
    return true;
  }

  [[nodiscard]] bool says_no(std::string_view cell) const {
    const std::string word = lowercase(formats::unquote(cell));
    return table_.number(cell) == 0.0 || word == "false" || word == "no";
  }

  void mark_missing(Faces& faces, std::size_t face) const {
    std::ranges::fill(part(faces.coordinates, columns_.coordinates, face), formats::kMissing);
    std::ranges::fill(part(faces.image_sizes, columns_.image_size, face), formats::kMissing);
  }

  void label(const formats::Cells& cells, std::size_t row, Faces& faces, std::size_t face) const {
    const bool has_id = columns_.id && *columns_.id < cells.size();
    faces.ids[face] = has_id ? formats::unquote(cells[*columns_.id]) : std::to_string(row);
    if (columns_.frame) {
      faces.frames[face] =
          table_.number(cell_at(cells, columns_.frame)).value_or(formats::kMissing);
    }
    if (!columns_.person) return;
    const std::string& person = faces.persons[face] =
        formats::unquote(cell_at(cells, columns_.person));
    const bool shares_its_id = has_id && columns_.id == columns_.frame;
    if (shares_its_id && !person.empty() && person != "0") faces.ids[face] += ':' + person;
  }

  [[nodiscard]] std::string fault(const formats::Row& row) const {
    formats::Cells cells;
    if (!table_.split(row, cells)) return table_.wrong_width(row, cells);
    std::vector<std::size_t> numeric = columns_.coordinates;
    numeric.insert(numeric.end(), columns_.image_size.begin(), columns_.image_size.end());
    const auto column =
        std::ranges::find_if(numeric, [&](std::size_t c) { return !table_.number(cells[c]); });
    return table_.no_number(row, cells, *column);
  }

  formats::TextTable table_;
  LandmarkColumns columns_;
  FaceIds ids_;
  formats::BrokenRows broken_rows_;
  std::size_t rows_read_ = 0;
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_table(const fs::path& file, const formats::Warn& warn,
                                                    LandmarkFormat format) {
  return std::make_unique<LandmarkTable>(file, warn, format);
}

}  // namespace swarmfit::pose::readers
