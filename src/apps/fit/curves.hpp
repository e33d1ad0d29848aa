// The data of a fit job, in memory, curve after curve.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace swarmfit::fit {

struct CurveColumn {
  std::vector<double> values;  // NaN is a gap
  bool shared = false;         // all curves are equally long, and have these values
};

struct Curves {
  std::vector<std::string> ids;        // empty: the curves are numbered from 0
  std::vector<std::size_t> starts{0};  // each curve's first point, and the end of the last
  std::vector<std::uint8_t> broken;    // for each curve: one of its rows could not be read
  std::vector<CurveColumn> columns;

  [[nodiscard]] std::size_t count() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t points(std::size_t curve) const {
    return starts[curve + 1] - starts[curve];
  }
  [[nodiscard]] std::string id(std::size_t curve) const {
    return ids.empty() ? std::to_string(curve) : ids[curve];
  }
  [[nodiscard]] std::span<const double> values(const CurveColumn& column, std::size_t curve) const {
    return std::span(column.values).subspan(column.shared ? 0 : starts[curve], points(curve));
  }
};

class CurveSource {
 public:
  virtual ~CurveSource() = default;

  // What messages call it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;
  // Those of `columns()`, in this order, for at least one curve. Called once. Throws InputError.
  virtual Curves read(const std::vector<std::size_t>& columns) = 0;
};

}  // namespace swarmfit::fit
