// Curves in NumPy arrays. Every form of them comes down to named arrays that broadcast to one
// shape: (points), (curves, points) or (curves, height, width). With an `axis`, CurveVolume shows
// them as (curves, points).

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "apps/fit/readers/curve_formats.hpp"
#include "apps/fit/readers/curve_groups.hpp"
#include "apps/fit/readers/curve_volume.hpp"
#include "apps/refuse.hpp"
#include "base/finite.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit::fit::readers {
namespace {

// Three axes, of which the leading ones may be padding.
using Axes3 = std::array<std::size_t, 3>;

std::size_t elements_in(const Axes3& shape) { return shape[0] * shape[1] * shape[2]; }

std::vector<double> broadcast(std::vector<double> values, const Axes3& from, const Axes3& to) {
  if (from == to) return values;
  std::vector<double> wide;
  wide.reserve(elements_in(to));
  for (std::size_t i = 0; i < to[0]; ++i) {
    for (std::size_t j = 0; j < to[1]; ++j) {
      const double* const row = &values[(i % from[0] * from[1] + j % from[1]) * from[2]];
      for (std::size_t k = 0; k < to[2]; ++k) wide.push_back(row[from[2] == 1 ? 0 : k]);
    }
  }
  return wide;
}

class CurveArrays final : public TableSource {
 public:
  CurveArrays(const CurveData& data, const ColumnHints& hints, const formats::Warn& warn)
      : broken_rows_(warn), time_(hints.time) {
    for (const std::string& word : data.missing) {
      if (const std::optional<double> number = parse_number(word)) missing_.push_back(*number);
    }
    for (const NamedArray& array : data.arrays) {
      formats::NpyFile& file = array.array ? files_->emplace_back(array.file.string(), *array.array)
                                           : files_->emplace_back(array.file);
      if (file.is_structured()) file.refuse("a named array must be plain, without named fields");
    }
    if (data.file) files_->emplace_back(*data.file);
    if (data.axis) {
      if (!data.columns.empty())
        files_->front().refuse("with fit.axis it is no table; leave fit.columns out");
      volume_ = std::make_shared<CurveVolume>(data, *files_);
    }
    for (std::size_t i = 0; i < data.arrays.size(); ++i) {
      formats::NpyFile& file = (*files_)[i];
      add(data.arrays[i].name, file, file.fields().front(), file.shape());
    }
    const bool is_table = data.file && add_file(files_->back(), data.columns);
    if (axes_ == 0) files_->front().refuse("the array is a single number");
    if (!data.by.empty() && axes_ > 1) {
      files_->front().refuse("the array's first axis counts the curves; leave fit.by out");
    }
    id_columns_ = find_id_columns(data.by, names_, files_->front().name());
    if (data.layout != TableLayout::points && axes_ > 1) {
      files_->front().refuse("fit.layout is for a table, whose columns have one axis each");
    }
    if (is_table || !data.by.empty() || data.layout != TableLayout::points) return;
    const std::size_t given = names_.size();
    add_index("x", 2);
    if (axes_ == 3) add_index("y", 1);
    if (warn && given < names_.size() && names_[given] == "x") mind_index(given, hints, warn);
  }

  [[nodiscard]] bool has_numbers(std::size_t column) const override {
    const formats::NpyType& type = arrays_[column].field.type;
    return type.is_number() && !type.is_time();
  }

  [[nodiscard]] std::string name() const override {
    std::string names;
    for (const formats::NpyFile& file : *files_) names += (names.empty() ? "" : ", ") + file.name();
    return names;
  }
  [[nodiscard]] std::vector<std::string> columns() const override { return names_; }
  [[nodiscard]] std::size_t expected_points() const override { return elements_in(shape_); }

  [[nodiscard]] Grid grid() const override { return volume_ ? volume_->grid() : Grid(); }

  Curves read(const std::vector<std::size_t>& columns) override {
    return read_stretch(columns, {0, shape_[curve_axis()]}, broken_rows_);
  }

  CurveStack stack(const std::vector<std::size_t>& columns) override {
    // In Fortran order a stretch would be scattered over the whole file.
    const auto is_scattered = [this](std::size_t column) {
      const Array& array = arrays_[column];
      return array.file != nullptr && array.file->fortran_order() && !is_shared(array) && !volume_;
    };
    if (axes_ == 1 || std::ranges::any_of(columns, is_scattered)) return {};
    const std::size_t curves = shape_[curve_axis()];
    const std::size_t points = elements_in(shape_) / curves;
    CurveStack stack{
        curves,
        points,
        [own = *this, columns](std::size_t first, std::size_t count, bool warns) mutable {
          formats::BrokenRows silent({});
          return own.read_stretch(columns, {first, count}, warns ? own.broken_rows_ : silent);
        },
        {}};
    const auto is_plain = [this](std::size_t column) {
      const Array& array = arrays_[column];
      return is_shared(array) ||
             (array.file != nullptr && array.shape == shape_ && array.file->is_plain(array.field) &&
              (!volume_ || array.in_volume.lies_so));
    };
    if (!missing_.empty() || !std::ranges::all_of(columns, is_plain)) return stack;
    for (const std::size_t column : columns) {
      auto& elements = stack.elements.emplace_back();
      if (is_shared(arrays_[column])) continue;
      elements = [array = arrays_[column], points](std::size_t first, std::size_t count) {
        return array.file->elements(array.field, first * points, count * points);
      };
    }
    return stack;
  }

 private:
  struct Stretch {
    std::size_t first;
    std::size_t count;
  };

  struct Array {
    formats::NpyFile* file;  // null for an index, which counts along its one axis
    formats::NpyField field;
    Axes3 shape;
    CurveVolume::Reader in_volume{};
  };

  Curves read_stretch(const std::vector<std::size_t>& columns, Stretch stretch,
                      formats::BrokenRows& broken_rows) const {
    constexpr double kBytesPerCurve = sizeof(std::size_t) + 1;  // its start and its `broken` flag
    double bytes = kBytesPerCurve * static_cast<double>(stretch.count);
    for (const std::size_t column : columns) {
      require_unique_name(names_, column, name());
      double size = sizeof(double);
      for (const std::size_t length : stored_shape(arrays_[column], stretch))
        size *= static_cast<double>(length);
      bytes += size;
    }
    require_memory(bytes, fmt::format("{}: the curves", name()));

    Curves curves = axes_ == 1 ? read_rows(columns) : read_stack(columns, stretch);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (const double missing : missing_) {
        if (arrays_[columns[i]].file == nullptr) break;
        // A fill value such as 1e36 is not exact in float32.
        const bool is_float32 = arrays_[columns[i]].field.type.code().ends_with("f4");
        std::ranges::replace(curves.columns[i].values,
                             is_float32 ? static_cast<float>(missing) : missing, formats::kMissing);
      }
      mark_infinities(curves, curves.columns[i], columns[i], broken_rows);
    }
    return curves;
  }

  // Returns whether the file is a table.
  bool add_file(formats::NpyFile& file, const std::vector<std::string>& names) {
    const std::vector<formats::NpyField>& fields = file.fields();
    const std::vector<std::size_t>& shape = file.shape();
    if (!file.is_structured() && names.empty()) {
      add("value", file, fields.front(), shape);
      return false;
    }
    if (!file.is_structured() && shape.size() > 2) {
      file.refuse("fit.columns names the columns of an array of shape (rows, columns)");
    }
    const bool is_matrix = !file.is_structured() && shape.size() == 2;
    const std::size_t width = is_matrix ? shape[1] : fields.size();
    if (!names.empty() && names.size() != width) {
      refuse(file.name(), "the array has {} columns, but fit.columns names {}", width,
             names.size());
    }
    for (std::size_t i = 0; i < width; ++i) {
      formats::NpyField field = fields[is_matrix ? 0 : i];
      if (is_matrix) {
        field.offset = i * field.step * (file.fortran_order() ? shape[0] : 1);
        if (!file.fortran_order()) field.step *= width;
      }
      add(names.empty() ? field.name : names[i], file, field,
          is_matrix ? std::vector{shape[0]} : shape);
    }
    return true;
  }

  void add(const std::string& name, formats::NpyFile& file, const formats::NpyField& field,
           const std::vector<std::size_t>& shape) {
    if (volume_) {
      add_to_volume(name, file, field);
      return;
    }
    const std::string described = fmt::format("the array's shape is ({})", fmt::join(shape, ", "));
    if (shape.size() > 3) {
      file.refuse(
          described +
          "; expected (points), (curves, points) or (curves, height, width), or else set fit.axis");
    }
    if (std::ranges::count(shape, 0) > 0) file.refuse("the array is empty");
    Axes3 padded{1, 1, 1};
    std::ranges::copy_backward(shape, padded.end());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (padded[axis] == 1 || shape_[axis] == 1 || padded[axis] == shape_[axis]) continue;
      refuse(file.name(), "{}, which does not broadcast with the ({}) of {}", described,
             fmt::join(shape_.end() - axes_, shape_.end(), ", "), fmt::join(names_, ", "));
    }
    for (std::size_t axis = 0; axis < 3; ++axis)
      shape_[axis] = std::max(shape_[axis], padded[axis]);
    axes_ = std::max(axes_, shape.size());
    names_.push_back(name);
    arrays_.push_back({.file = &file, .field = field, .shape = padded});
    if (field.type.kind() == 'M')
      file.count_from_earliest(arrays_.back().field, elements_in(padded));
  }

  void add_to_volume(const std::string& name, formats::NpyFile& file, formats::NpyField field) {
    if (field.type.kind() == 'M') {
      const std::vector<std::size_t>& shape = file.shape();
      file.count_from_earliest(
          field, std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
    }
    shape_ = {1, volume_->curves(), volume_->points()};
    axes_ = 2;
    CurveVolume::Reader reader = volume_->reader_of(file, field);
    names_.push_back(name);
    arrays_.push_back(
        {&file, field, {1, reader.is_shared ? 1 : shape_[1], shape_[2]}, std::move(reader)});
  }

  void add_index(const std::string& name, std::size_t axis) {
    if (std::ranges::find(names_, name, lowercase) != names_.end()) return;
    Axes3 shape{1, 1, 1};
    shape[axis] = shape_[axis];
    names_.push_back(name);
    arrays_.push_back({.file = nullptr, .field = {}, .shape = shape});
  }

  // A formula in x, beside an array that nothing uses, probably means that array.
  void mind_index(std::size_t given, const ColumnHints& hints, const formats::Warn& warn) const {
    if (std::ranges::count(hints.variables, "x") == 0) return;
    for (std::size_t column = 0; column < given; ++column) {
      const std::string name = lowercase(names_[column]);
      const bool is_used = std::ranges::count(hints.names, name, lowercase) > 0 ||
                           (hints.has_default_y && (name == "value" || name == "y"));
      if (is_used || !arrays_[column].field.type.is_number()) continue;
      warn(fmt::format(
          "the formula does not use the array {0}, and its x is the index 0, 1, 2, ...; write {0} "
          "for x if you mean that",
          excerpt(names_[column])));
      return;
    }
  }

  [[nodiscard]] std::size_t curve_axis() const { return axes_ == 3 ? 0 : 1; }

  [[nodiscard]] bool is_shared(const Array& array) const {
    return array.shape[curve_axis()] < shape_[curve_axis()];
  }

  // The shape to store. An array that all curves share is stored for one curve only.
  [[nodiscard]] Axes3 stored_shape(const Array& array, Stretch stretch) const {
    Axes3 shape = shape_;
    shape[curve_axis()] = is_shared(array) ? 1 : stretch.count;
    return shape;
  }

  // The part of that shape which starts at `from`. In Fortran order it is the whole array.
  static std::vector<double> read_in_c_order(const Array& array, const Axes3& from,
                                             const Axes3& part) {
    if (array.in_volume.read) return array.in_volume.read(from[1], part[1]);
    const auto [planes, height, width] = array.shape;
    std::vector<double> values(elements_in(part));
    if (array.file == nullptr) {
      std::iota(values.begin(), values.end(), 0.0);
    } else if (!array.file->fortran_order() || planes * height == 1) {
      array.file->read_numbers(array.field, (from[0] * height + from[1]) * width, values.size(),
                               values.data());
    } else if (planes == 1) {
      for (std::size_t k = 0; k < width; ++k) {
        array.file->read_numbers(array.field, k * height, height, &values[k], width);
      }
    } else {
      for (std::size_t pixel = 0; pixel < height * width; ++pixel) {
        double* const first = &values[pixel % height * width + pixel / height];
        array.file->read_numbers(array.field, pixel * planes, planes, first, height * width);
      }
    }
    return values;
  }

  [[nodiscard]] std::vector<CurveColumn> read_columns(const std::vector<std::size_t>& columns,
                                                      Stretch stretch) const {
    std::vector<CurveColumn> read;
    for (const std::size_t column : columns) {
      const Array& array = arrays_[column];
      const Axes3 shape = stored_shape(array, stretch);
      Axes3 from{};
      Axes3 part = array.shape;
      from[curve_axis()] = is_shared(array) ? 0 : stretch.first;
      part[curve_axis()] = shape[curve_axis()];
      read.push_back({.values = broadcast(read_in_c_order(array, from, part), part, shape),
                      .shared = is_shared(array)});
    }
    return read;
  }

  [[nodiscard]] Curves read_stack(const std::vector<std::size_t>& columns, Stretch stretch) const {
    const std::size_t count = stretch.count;
    const std::size_t points = elements_in(shape_) / shape_[curve_axis()];
    Curves curves;
    curves.first = stretch.first;
    curves.columns = read_columns(columns, stretch);
    curves.broken.resize(count);
    curves.starts.resize(count + 1);
    for (std::size_t curve = 0; curve <= count; ++curve) curves.starts[curve] = curve * points;
    for (std::size_t i = 0; volume_ && volume_->grid().cells && i < count; ++i) {
      curves.ids.push_back(std::to_string(volume_->grid().cell_of(stretch.first + i)));
    }
    share_equal_columns(curves);
    return curves;
  }

  [[nodiscard]] Curves read_rows(const std::vector<std::size_t>& columns) const {
    constexpr std::size_t kRowsAtOnce = 16'384;
    const std::size_t rows = shape_[2];
    CurveGroups groups;
    for (std::size_t first = 0; first < rows && !id_columns_.empty(); first += kRowsAtOnce) {
      group(first, std::min(kRowsAtOnce, rows - first), groups);
    }
    return std::move(groups).finish(read_columns(columns, {0, 1}), rows);
  }

  void group(std::size_t first, std::size_t count, CurveGroups& groups) const {
    std::vector<std::string> elements;
    for (const std::size_t column : id_columns_) {
      const Array& array = arrays_[column];
      if (!array.field.type.is_text()) array.file->require_numbers(array.field);
      if (array.shape != shape_) array.file->refuse("fit.by needs a value for each row");
      elements.push_back(array.file->read_elements(array.field, first, count));
    }
    const auto type = [&](std::size_t i) -> const formats::NpyType& {
      return arrays_[id_columns_[i]].field.type;
    };
    const auto element = [&](std::size_t i, std::size_t row) {
      return std::string_view(elements[i]).substr(row * type(i).size(), type(i).size());
    };
    for (std::size_t row = 0; row < count; ++row) {
      bool same = row > 0;
      for (std::size_t i = 0; i < elements.size() && same; ++i) {
        same = element(i, row) == element(i, row - 1);
      }
      if (same) continue;
      std::string id;
      for (std::size_t i = 0; i < elements.size(); ++i) {
        if (i > 0) id += kIdJoint;
        id += type(i).text(element(i, row).begin());
      }
      groups.start_run(first + row, std::move(id));
    }
  }

  void mark_infinities(Curves& curves, CurveColumn& values, std::size_t column,
                       formats::BrokenRows& broken_rows) const {
    const auto is_infinite = [](double value) { return std::isinf(value); };
    if (are_finite(values.values) || (!time_.empty() && find_column(names_, time_) == column))
      return;
    for (std::size_t curve = 0; curve < curves.count(); ++curve) {
      if (std::ranges::none_of(curves.values(values, curve), is_infinite)) continue;
      curves.broken[curve] = 1;
      broken_rows.report([&] {
        return fmt::format("{}: curve {} has an infinite {}", arrays_[column].file->name(),
                           excerpt(curves.id(curve)), excerpt(names_[column]));
      });
    }
    std::ranges::replace_if(values.values, is_infinite, formats::kMissing);
  }

  // Copies share them. It is a deque, since `arrays_` points into it.
  std::shared_ptr<std::deque<formats::NpyFile>> files_ =
      std::make_shared<std::deque<formats::NpyFile>>();
  std::shared_ptr<const CurveVolume> volume_;
  std::vector<std::string> names_;
  std::vector<Array> arrays_;
  std::vector<std::size_t> id_columns_;
  std::vector<double> missing_;
  Axes3 shape_{1, 1, 1};
  std::size_t axes_ = 0;
  formats::BrokenRows broken_rows_;
  std::string time_;  // see ColumnHints
};

}  // namespace

std::unique_ptr<TableSource> open_curve_arrays(const CurveData& data, const ColumnHints& hints,
                                               const formats::Warn& warn) {
  return std::make_unique<CurveArrays>(data, hints, warn);
}

}  // namespace swarmfit::fit::readers
