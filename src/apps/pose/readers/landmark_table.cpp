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
  LandmarkTable(const fs::path& file, const formats::Warn& warn, LandmarkFormat format,
                formats::Pace pace)
      : LandmarkSource(warn),
        table_(pace == formats::Pace::by_line ? formats::TextTable::by_line(file, names_landmarks)
                                              : formats::TextTable(file, names_landmarks)),
        columns_(find_landmark_columns(table_, format)) {
    if (table_.expected_rows() == 0) refuse(table_.name(), "no faces found below the header");
    const std::size_t points = columns_.coordinates.size() / 2;
    check_point_count(table_.name(), points);
    describe(table_.name(), points, table_.expected_rows());
  }

 private:
  void take_next(std::size_t most, FaceBlock& block) override {
    block.text.clear();
    block.rows.clear();
    while (block.rows.size() < most) {
      if (ahead_.empty()) ahead_ = table_.next(most - block.rows.size());
      if (ahead_.empty()) break;
      const formats::Row& row = ahead_.front();
      // Without ids, a row of empty cells is a lost frame, and the rows after it keep their
      // numbers.
      if (!columns_.id && lost_ < row.empty_rows_before) {
        ++lost_;
      } else {
        block.text += row.text;
        ahead_ = ahead_.subspan(1);
        lost_ = 0;
      }
      block.rows.emplace_back(block.text.size(), row.line);
    }
    block.count = block.rows.size();
    block.is_decoded = false;
    if (!columns_.ids_repeat) return;
    // These ids depend on all earlier rows.
    decode(block);
    for (std::string& id : block.faces.ids) id = ids_.next(id);
  }

  static formats::Row row_of(const FaceBlock& block, std::size_t face) {
    const std::size_t start = face == 0 ? 0 : block.rows[face - 1].first;
    const auto [end, line] = block.rows[face];
    return {std::string_view(block.text).substr(start, end - start), line};
  }

  void resize(Faces& faces, std::size_t count) const {
    faces.ids.resize(count);
    faces.coordinates.resize(count * columns_.coordinates.size());
    faces.broken.resize(count);
    faces.confidences.clear();
    faces.image_sizes.resize(count * columns_.image_size.size());
    faces.frames.resize(columns_.frame ? count : 0);
    faces.times.resize(columns_.time ? count : 0);
    faces.persons.resize(columns_.person ? count : 0);
  }

  void decode_faces(FaceBlock& block) const override {
    Faces& faces = block.faces;
    resize(faces, block.count);
    const std::size_t stride = columns_.coordinates.size();
#pragma omp parallel if (expected_faces() * stride >= kFewestCellsForThreads && \
                             block.count > kRowsInATask)
    {
      formats::Cells cells;
#pragma omp for schedule(dynamic, kRowsInATask) nowait
      for (std::size_t i = 0; i < block.count; ++i) {
        const formats::Row row = row_of(block, i);
        const bool readable = table_.split(row, cells) && convert_numbers(cells, faces, i);
        if (!readable) mark_missing(faces, i);
        faces.broken[i] = readable || row.text.empty() ? 0 : 1;
        label(cells, block.first + i, faces, i);
      }
    }
    for (std::size_t i = 0; i < block.count; ++i) {
      if (faces.broken[i] != 0) add_fault(block, [&] { return fault(row_of(block, i)); });
    }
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
    const auto number_in = [&](std::optional<std::size_t> column) {
      return table_.number(cell_at(cells, column)).value_or(formats::kMissing);
    };
    if (columns_.frame) faces.frames[face] = number_in(columns_.frame);
    if (columns_.time) faces.times[face] = number_in(columns_.time);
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
  std::span<const formats::Row> ahead_;  // taken from the table, and not yet in a block
  std::size_t lost_ = 0;                 // rows given for the empty ones before the first of those
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_table(const fs::path& file, const formats::Warn& warn,
                                                    LandmarkFormat format, formats::Pace pace) {
  return std::make_unique<LandmarkTable>(file, warn, format, pace);
}

}  // namespace swarmfit::pose::readers
