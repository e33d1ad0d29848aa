// The parameters of an image's curves, each as a picture. Of a volume it shows one slice.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "apps/fit/curves.hpp"
#include "problem/table.hpp"
#include "report/html.hpp"

namespace swarmfit::fit {

// Its memory does not grow with the image.
class ParameterMaps {
 public:
  // Whether it has two axes to draw.
  static bool suits(const Grid& grid);

  ParameterMaps(Grid grid, const Table& columns);

  // `first` is the number of the first row's curve.
  void add(const Table& rows, std::size_t first);
  void show(report::HtmlPage& page) const;

 private:
  struct Map {
    std::string name;
    std::vector<double> sums;
    std::vector<double> counts;
  };

  Grid grid_;
  std::size_t height_;
  std::size_t width_;
  std::size_t slices_ = 1;
  std::size_t slice_ = 0;
  std::size_t bin_;  // a cell of a map is the mean of a square of pixels with this side
  std::size_t columns_;
  std::vector<Map> maps_;
};

}  // namespace swarmfit::fit
