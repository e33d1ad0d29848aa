// Arrays of any number of axes, in which each curve lies along one of them, as in a stack of
// images.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "apps/fit/readers/curve_file.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit::fit::readers {

// Its functions throw InputError.
class CurveVolume {
 public:
  // The largest array sets the shape.
  CurveVolume(const CurveData& data, const std::deque<formats::NpyFile>& files);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] std::size_t curves() const { return curves_; }
  [[nodiscard]] std::size_t points() const { return shape_[grid_.axis]; }

  // One array as (curves, points).
  struct Reader {
    bool is_shared;  // all curves have the same values
    bool lies_so;    // the file has them in just that order
    // Any thread may call it. The file must outlive it.
    std::function<std::vector<double>(std::size_t first, std::size_t count)> read;
  };
  [[nodiscard]] Reader reader_of(const formats::NpyFile& file,
                                 const formats::NpyField& field) const;

 private:
  void read_mask(const formats::NpyFile& mask);
  [[nodiscard]] std::vector<std::size_t> steps_in(const formats::NpyFile& file) const;

  std::vector<std::size_t> shape_;
  Grid grid_;
  std::size_t curves_ = 1;
};

}  // namespace swarmfit::fit::readers
