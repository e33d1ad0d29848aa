// The HTML page of `--report`. It keeps a bounded sample, however many rows pass.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "apps/fit/solver.hpp"
#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "formats/result_writer.hpp"
#include "report/chart.hpp"
#include "report/html.hpp"
#include "report/thinned.hpp"

namespace swarmfit::report {

class RunReport final : public ResultSink {
 public:
  void begin(const std::vector<Column>& columns) override;
  void write(const ResultRows& rows) override;

  void add_faces(const pose::PoseSetup& setup, const pose::Faces& faces, const ResultRows& rows);
  void add_curves(const fit::FittedCurves& curves);
  void add_iteration(double iteration, double best_cost) {
    convergence_.add({iteration, best_cost});
  }

  [[nodiscard]] std::string page(const formats::RunSummary& summary) const;

 private:
  struct Fit {
    double badness;
    Figure figure;
  };

  struct Moment {
    double time;
    std::array<double, 3> angles;
  };

  // Cells by their column's name.
  class Row;

  [[nodiscard]] bool is_among_worst(double badness) const;
  void keep(Fit fit);
  [[nodiscard]] std::string curve_caption(const Row& row, double misfit) const;
  void show_worst(HtmlPage& page) const;
  void add_moment(const Row& row, const std::string& person, double time);
  void show_angles(HtmlPage& page) const;
  void show_convergence(HtmlPage& page) const;

  std::vector<Column> columns_;
  std::map<std::string, std::size_t, std::less<>> places_;  // among the cells of their kind
  std::map<std::string, std::size_t> statuses_;
  TextTable first_row_;
  std::size_t rows_ = 0;
  std::size_t faces_ = 0;
  bool has_frames_ = false;
  std::vector<Fit> worst_;                          // sorted
  std::map<std::string, Thinned<Moment>> moments_;  // by person
  Thinned<ChartPoint> convergence_;
};

}  // namespace swarmfit::report
