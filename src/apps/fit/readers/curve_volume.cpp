#include "apps/fit/readers/curve_volume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

#include "base/memory.hpp"

namespace swarmfit::fit::readers {
namespace {

using Shape = std::vector<std::size_t>;

std::size_t count_of(std::span<const std::size_t> shape) {
  return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

// For each of its axes, the elements from one index to the next. An axis of length 1 broadcasts.
Shape own_steps(const formats::NpyFile& file) {
  const std::span<const std::size_t> shape = file.shape();
  Shape steps(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] > 1)
      steps[i] = count_of(file.fortran_order() ? shape.first(i) : shape.subspan(i + 1));
  }
  return steps;
}

std::size_t offset_of(std::size_t cell, const Shape& shape, const Shape& steps) {
  std::size_t offset = 0;
  for (std::size_t i = shape.size(); i-- > 0; cell /= shape[i])
    offset += cell % shape[i] * steps[i];
  return offset;
}

std::vector<double> read_whole(const formats::NpyFile& file, const formats::NpyField& field) {
  const std::size_t count = count_of(file.shape());
  require_memory(static_cast<double>(count) * sizeof(double), file.name() + ": the array");
  std::vector<double> numbers(count);
  file.read_numbers(field, 0, count, numbers.data());
  return numbers;
}

// From an array of the whole shape in C order, in which `inner` cells follow each other at a point.
// It reads all the cells between two neighbouring curves, since one long read beats many short
// ones.
std::vector<double> read_runs(const formats::NpyFile& file, const formats::NpyField& field,
                              const Grid& grid, std::size_t points, std::size_t first,
                              std::size_t count) {
  constexpr std::size_t kLongestRun = 1 << 14;
  const std::size_t inner = count_of(std::span(grid.shape).subspan(grid.axis));
  std::vector<double> values(count * points);
  std::vector<double> run;
  for (std::size_t i = 0, end = 1; i < count; i = end++) {
    const std::size_t cell = grid.cell_of(first + i);
    const std::size_t start = cell / inner * inner * points + cell % inner;
    if (inner == 1) {
      file.read_numbers(field, start, points, &values[i * points]);
      continue;
    }
    const std::size_t limit = std::min((cell / inner + 1) * inner, cell + kLongestRun);
    while (end < count && grid.cell_of(first + end) < limit) ++end;
    run.resize(grid.cell_of(first + end - 1) - cell + 1);
    for (std::size_t point = 0; point < points; ++point) {
      file.read_numbers(field, start + point * inner, run.size(), run.data());
      for (std::size_t k = i; k < end; ++k)
        values[k * points + point] = run[grid.cell_of(first + k) - cell];
    }
  }
  return values;
}

}  // namespace

CurveVolume::CurveVolume(const CurveData& data, const std::deque<formats::NpyFile>& files) {
  const formats::NpyFile& largest = *std::ranges::max_element(files, {}, [](const auto& file) {
    return std::pair(count_of(file.shape()), file.shape().size());
  });
  shape_ = largest.shape();
  const int axis = data.axis.value_or(-1);
  if (axis >= std::ssize(shape_) || axis < -std::ssize(shape_)) {
    largest.refuse(fmt::format("the array's shape is ({}), so it has no axis {}",
                               fmt::join(shape_, ", "), axis));
  }
  if (count_of(shape_) == 0) largest.refuse("the array is empty");
  grid_.axis = axis < 0 ? shape_.size() + axis : axis;
  grid_.shape = shape_;
  grid_.shape.erase(grid_.shape.begin() + static_cast<std::ptrdiff_t>(grid_.axis));
  curves_ = count_of(grid_.shape);
  if (!data.mask) return;
  read_mask(data.mask_array ? formats::NpyFile(data.mask->string(), *data.mask_array)
                            : formats::NpyFile(*data.mask));
}

void CurveVolume::read_mask(const formats::NpyFile& mask) {
  if (mask.shape() != grid_.shape || mask.is_structured()) {
    mask.refuse(fmt::format(
        "the mask's shape is ({}); expected ({}), which is the data's ({}) without axis {}",
        fmt::join(mask.shape(), ", "), fmt::join(grid_.shape, ", "), fmt::join(shape_, ", "),
        grid_.axis));
  }
  const std::vector<double> marks = read_whole(mask, mask.fields().front());
  const Shape steps = own_steps(mask);
  const auto cells = std::make_shared<Shape>();
  for (std::size_t cell = 0; cell < marks.size(); ++cell) {
    if (std::abs(marks[offset_of(cell, grid_.shape, steps)]) > 0) cells->push_back(cell);
  }
  if (cells->empty()) mask.refuse("the mask is false everywhere, which leaves nothing to fit");
  curves_ = cells->size();
  grid_.cells = cells;
}

// An array has a value for each point, or for each curve, or else broadcasts as in NumPy.
Shape CurveVolume::steps_in(const formats::NpyFile& file) const {
  const Shape& own = file.shape();
  Shape steps = own_steps(file);
  if (own == Shape{points()}) {
    steps.insert(steps.begin(), grid_.axis, 0);
    steps.resize(shape_.size());
    return steps;
  }
  if (own == grid_.shape) {
    steps.insert(steps.begin() + static_cast<std::ptrdiff_t>(grid_.axis), 0);
    return steps;
  }
  const auto fits = [](std::size_t length, std::size_t wanted) {
    return length == 1 || length == wanted;
  };
  if (own.size() > shape_.size() || !std::equal(own.rbegin(), own.rend(), shape_.rbegin(), fits)) {
    file.refuse(
        fmt::format("the array's shape is ({}); expected ({}) for the points along axis {}, ({}) "
                    "for the curves, "
                    "or one that broadcasts with ({})",
                    fmt::join(own, ", "), points(), grid_.axis, fmt::join(grid_.shape, ", "),
                    fmt::join(shape_, ", ")));
  }
  steps.insert(steps.begin(), shape_.size() - own.size(), 0);
  return steps;
}

CurveVolume::Reader CurveVolume::reader_of(const formats::NpyFile& file,
                                           const formats::NpyField& field) const {
  Shape steps = steps_in(file);
  const std::size_t along = steps[grid_.axis];
  steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(grid_.axis));
  const bool is_shared = std::ranges::count(steps, 0) == std::ssize(steps);
  if ((file.shape() == shape_ && !file.fortran_order()) || !field.type.is_number()) {
    return {is_shared, along == 1 && !grid_.cells,
            [&file, field, grid = grid_, points = points()](std::size_t first, std::size_t count) {
              return read_runs(file, field, grid, points, first, count);
            }};
  }
  const auto whole = std::make_shared<const std::vector<double>>(read_whole(file, field));
  return {
      is_shared, false,
      [whole, steps, along, grid = grid_, count = points()](std::size_t first, std::size_t curves) {
        std::vector<double> values(curves * count);
        for (std::size_t i = 0; i < curves; ++i) {
          const std::size_t offset = offset_of(grid.cell_of(first + i), grid.shape, steps);
          for (std::size_t point = 0; point < count; ++point) {
            values[i * count + point] = (*whole)[offset + point * along];
          }
        }
        return values;
      }};
}

}  // namespace swarmfit::fit::readers
