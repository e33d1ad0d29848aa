// Charts for an HtmlPage. Values that an axis cannot show, such as NaN, are left out.
#pragma once

#include <string>
#include <vector>

#include "report/html.hpp"

namespace swarmfit::report {

struct ChartAxis {
  std::string title;
  bool logarithmic = false;
};

struct ChartPoint {
  double x = 0;
  double y = 0;
  bool hollow = false;  // an estimate among measurements
};

// A series with many points is drawn without markers.
struct Series {
  std::string name;
  std::vector<ChartPoint> points;
  bool scattered = false;  // dots without a line
  bool is_area = false;    // the points outline it, and it has the colour of the series before it
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<std::string> notes = {};  // for each dot, or for none
};

struct ChartSize {
  double width = 760;
  double height = 380;
};

// A series without a name is a guide line: it has no markers, and is not in the legend.
Svg line_chart(const ChartAxis& x, const ChartAxis& y, const std::vector<Series>& series,
               ChartSize size = {});

// A line for each row, across an axis for each column. The row `marked` stands out, with that name.
Svg parallel_chart(const std::vector<std::string>& titles,
                   const std::vector<std::vector<double>>& rows, std::size_t marked,
                   const std::string& name);

struct Bar {
  std::string name;
  std::vector<double> parts;  // laid end to end
  std::string note;           // written after the bar
};

// Horizontal bars. `part_names` make the legend, and may be empty.
Svg bar_chart(const std::string& axis_title, const std::vector<Bar>& bars,
              const std::vector<std::string>& part_names = {});

}  // namespace swarmfit::report
