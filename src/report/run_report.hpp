// The HTML page of `--report`. It keeps a bounded sample, however many rows pass.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "formats/result_writer.hpp"
#include "problem/doubt.hpp"
#include "report/chart.hpp"
#include "report/html.hpp"
#include "report/thinned.hpp"

namespace swarmfit::report {

// The end of a long name, which is what tells one path from another.
std::string shortened(const std::string& text);

class RunReport {
 public:
  void add_rows(const Table& block);
  void add_iteration(double iteration, double best_cost) {
    convergence_.add({iteration, best_cost});
  }

  // A kind of job may fill a gallery of its worst fits. Ask before taking the time to draw one.
  void describe_fits(std::string legend, int figure_width);
  [[nodiscard]] bool is_among_worst(double badness) const;
  void add_fit(double badness, Figure figure);
  // It may also write a section of its own, in place of the table that a single row gets.
  void set_details(std::function<void(HtmlPage&)> show) { show_details_ = std::move(show); }
  // Or one that comes before the gallery.
  void set_overview(std::function<void(HtmlPage&)> show) { show_overview_ = std::move(show); }
  // Or one in place of the chart of the iterations.
  void set_course(std::function<void(HtmlPage&)> show) { show_course_ = std::move(show); }

  [[nodiscard]] std::string page(const formats::RunSummary& summary, const std::string& job) const;

 private:
  struct Fit {
    double badness;
    Figure figure;
  };

  void show_worst(HtmlPage& page) const;
  void show_convergence(HtmlPage& page) const;

  std::map<std::string, std::size_t> statuses_;
  TextRows first_row_;
  DoubtTally doubts_;
  std::size_t rows_ = 0;
  std::string legend_;
  int figure_width_ = 0;
  std::vector<Fit> worst_;  // sorted
  std::function<void(HtmlPage&)> show_details_;
  std::function<void(HtmlPage&)> show_overview_;
  std::function<void(HtmlPage&)> show_course_;
  Thinned<ChartPoint> convergence_;
};

}  // namespace swarmfit::report
