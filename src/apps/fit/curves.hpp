// The data of a fit job, curve after curve, and the interface of whatever reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "problem/elements.hpp"

namespace swarmfit::fit {

struct CurveColumn {
  std::vector<double> values;  // NaN is a gap
  bool shared = false;         // all curves are equally long, and have these values
};

// Its functions count the curves from the first that it has.
struct Curves {
  std::size_t first = 0;               // its number in the job
  std::vector<std::string> ids;        // empty: the curves are numbered
  std::vector<std::size_t> starts{0};  // each curve's first point, and the end of the last
  std::vector<std::uint8_t> broken;    // for each curve: one of its rows could not be read
  std::vector<CurveColumn> columns;
  // Where a point is in its file, as in data.csv:12. Arrays have no such function.
  std::function<std::string(std::size_t curve, std::size_t point)> place;

  [[nodiscard]] std::size_t count() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t points(std::size_t curve) const {
    return starts[curve + 1] - starts[curve];
  }
  [[nodiscard]] std::string id(std::size_t curve) const {
    return ids.empty() ? std::to_string(first + curve) : ids[curve];
  }
  [[nodiscard]] std::span<const double> values(const CurveColumn& column, std::size_t curve) const {
    return std::span(column.values).subspan(column.shared ? 0 : starts[curve], points(curve));
  }
};

// Curves of one length, of which any stretch can be read. It may outlast its source.
struct CurveStack {
  std::size_t count = 0;
  std::size_t points = 0;
  // Threads may call it side by side, unless it `warns` of broken rows. Throws InputError.
  std::function<Curves(std::size_t first, std::size_t count, bool warns)> read;
  // For each column, the same as the numbers lie; no function if all curves share it. The list is
  // empty unless every column is one or the other.
  std::vector<std::function<Elements(std::size_t first, std::size_t count)>> elements;
};

// The axes that count the curves of an array which has an `axis`.
struct Grid {
  std::vector<std::size_t> shape;
  std::size_t axis = 0;  // where the points' axis lies among them
  // Each curve's cell, counted in C order. Null if every cell has a curve.
  std::shared_ptr<const std::vector<std::size_t>> cells;

  [[nodiscard]] std::size_t cell_of(std::size_t curve) const {
    return cells ? (*cells)[curve] : curve;
  }
};

class CurveSource {
 public:
  virtual ~CurveSource() = default;

  // What messages call it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;
  // In all curves together. It may be an estimate.
  [[nodiscard]] virtual std::size_t expected_points() const { return 0; }
  // Its shape is empty unless the job has an `axis`.
  [[nodiscard]] virtual Grid grid() const { return {}; }
  // Those of `columns()`, in this order, for at least one curve. Called once. Throws InputError.
  virtual Curves read(const std::vector<std::size_t>& columns) = 0;
  // The same in stretches. It has no curves if the source cannot do that.
  virtual CurveStack stack(const std::vector<std::size_t>& /*columns*/) { return {}; }
};

}  // namespace swarmfit::fit
