// A table or an array is refused with an InputError, or else gives curves that are whole. The first
// byte picks the job's keys.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "apps/fit/readers/curve_file.hpp"
#include "input.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit {
namespace {

void require_whole(const fit::Curves& curves, std::size_t columns) {
  require(curves.count() > 0 && curves.broken.size() == curves.count(), "a flag for each curve");
  require(curves.ids.empty() || curves.ids.size() == curves.count(), "an id for each curve");
  require(std::ranges::is_sorted(curves.starts), "curve follows curve");
  require(curves.columns.size() == columns, "the columns that were asked for");
  for (const fit::CurveColumn& column : curves.columns) {
    const std::size_t copies = column.shared ? curves.count() : 1;
    require(copies * column.values.size() == curves.starts.back(), "a value for each point");
    require(std::ranges::none_of(column.values, [](double x) { return std::isinf(x); }),
            "no value is infinite");
  }
}

void read_curves(unsigned keys, std::string_view bytes) {
  fit::readers::CurveData data;
  data.file = as_file(bytes);
  if ((keys & 1U) != 0) data.by.emplace_back("sample");
  if ((keys & 2U) != 0) data.by.emplace_back("t");
  if ((keys & 4U) != 0) data.columns = {"sample", "t", "counts"};
  const auto source =
      fit::readers::open_curves(data, {{"t", "counts"}, {"t"}}, [](const std::string&) {});
  std::vector<std::size_t> columns;
  for (std::size_t i = (keys >> 3U) & 1U; i < source->columns().size(); ++i) columns.push_back(i);
  require_whole(source->read(columns), columns.size());
}

}  // namespace
}  // namespace swarmfit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  if (size > 0) swarmfit::read_curves(data[0], {reinterpret_cast<const char*>(data + 1), size - 1});
  return 0;
} catch (const swarmfit::InputError&) {
  return 0;
}
