// Models as tables: a row for each point, and three columns for each mode of shape.
#include "apps/pose/readers/model_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formats/text_table.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kMostValues = 10'000'000;
constexpr std::string_view kAxes = "xyz";

using Columns3 = std::array<std::size_t, 3>;

// Lower case, with `_` between words and no unit: "Smile X (mm)" is smile_x.
std::string plain_heading(std::string_view heading) {
  std::string name = lowercase(heading);
  for (const std::string_view unit : {"(mm)", "[mm]", "_mm"}) {
    if (name.ends_with(unit))
      name = trim(std::string_view(name).substr(0, name.size() - unit.size()));
  }
  std::ranges::replace(name, ' ', '_');
  return name;
}

bool is_header(const std::vector<std::string>& names) {
  const auto has = [&](std::string_view name) {
    return std::ranges::find(names, name, plain_heading) != names.end();
  };
  return has("x") && has("y");
}

class ModelReader {
 public:
  explicit ModelReader(formats::TextTable table) : table_(std::move(table)) {
    if (table_.header().empty()) refuse(table_.name(), "a model needs the header point,x,y,z");
    for (const std::string& heading : table_.header()) {
      const std::size_t column = names_.size();
      names_.push_back(plain_heading(heading));
      if (!columns_.emplace(names_.back(), column).second && !heading.empty()) {
        refuse(table_.place(table_.header_line()), "column {} appears twice", excerpt(heading));
      }
    }
    position_ = triple("");
    weight_ = find("weight");
    label_ = find("point");
    find_modes();
  }

  Model read() && {
    for (auto rows = table_.next(1); !rows.empty(); rows = table_.next(1)) add_point(rows[0]);
    if (model_.points.size() < kFewestModelPoints) {
      refuse(table_.name(), "a model needs at least {} points, but this has {}", kFewestModelPoints,
             model_.points.size());
    }
    if (weight_ && std::ranges::max(model_.weights) == 0) {
      refuse(table_.name(), "every weight is 0");
    }
    return std::move(model_);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto column = columns_.find(name);
    return column == columns_.end() ? std::nullopt : std::optional(column->second);
  }

  [[nodiscard]] Columns3 triple(const std::string& prefix) const {
    Columns3 columns{};
    for (std::size_t axis = 0; axis < columns.size(); ++axis) {
      const std::string name = prefix + kAxes[axis];
      const auto column = find(name);
      if (!column) {
        refuse(table_.place(table_.header_line()), "column {} is missing", excerpt(name));
      }
      columns[axis] = *column;
    }
    return columns;
  }

  // Modes come in the order of their x columns. Any axis of a mode demands the other two.
  void find_modes() {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const std::string& name = names_[column];
      if (!name.ends_with("_x") && !name.ends_with("_y") && !name.ends_with("_z")) continue;
      const Columns3 columns = triple(name.substr(0, name.size() - 1));
      if (columns[0] != column) continue;
      modes_.push_back(columns);
      model_.modes.emplace_back().name = table_.header()[column].substr(0, name.size() - 2);
    }
  }

  void add_point(const formats::Row& row) {
    if (!table_.split(row, cells_)) throw InputError(table_.wrong_width(row, cells_));
    if (model_.points.size() * table_.width() >= kMostValues) {
      refuse(table_.place(row.line), "the model is over the limit of {} values", kMostValues);
    }
    check_unique(row);
    model_.points.push_back(point(row, position_));
    for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
      model_.modes[mode].displacement.push_back(point(row, modes_[mode]));
    }
    if (!weight_) return;
    const double weight = value(row, *weight_);
    if (weight < 0) refuse(table_.place(row.line), "the weight {} is negative", weight);
    model_.weights.push_back(weight);
  }

  // Rows are matched to landmarks by position, so a row that was pasted twice would shift all that
  // follow.
  void check_unique(const formats::Row& row) {
    if (!label_ || cells_[*label_].empty()) return;
    const auto [earlier, is_new] =
        label_lines_.emplace(formats::unquote(cells_[*label_]), row.line);
    if (is_new) return;
    refuse(table_.place(row.line), "point {} was already given on line {}", excerpt(earlier->first),
           earlier->second);
  }

  [[nodiscard]] Point3 point(const formats::Row& row, const Columns3& columns) const {
    return {value(row, columns[0]), value(row, columns[1]), value(row, columns[2])};
  }

  [[nodiscard]] double value(const formats::Row& row, std::size_t column) const {
    const auto number = table_.number(cells_[column]);
    if (!number) throw InputError(table_.no_number(row, cells_, column));
    if (std::isnan(*number)) {
      refuse(table_.place(row.line), "column {} has no value", excerpt(table_.header()[column]));
    }
    return *number;
  }

  formats::TextTable table_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> columns_;
  Columns3 position_{};
  std::vector<Columns3> modes_;
  std::optional<std::size_t> weight_;
  std::optional<std::size_t> label_;
  std::map<std::string, std::size_t> label_lines_;
  formats::Cells cells_;
  Model model_;
};

}  // namespace

Model read_model(const std::filesystem::path& file) {
  return ModelReader(formats::TextTable(file, is_header)).read();
}

Model built_in_face() {
  constexpr std::string_view kText =
#include "embedded/data/face.csv.inc"
      ;
  // Parsing it takes longer than fitting a face.
  static const Model face =
      ModelReader(formats::TextTable(kText, "the built-in face", is_header)).read();
  return face;
}

}  // namespace swarmfit::pose::readers
