// The tracker for Python, whose rows are dicts.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "python/values.hpp"

namespace swarmfit::python {

// Its calls keep the GIL. Each is short, and holding it stops two threads from updating at once.
class DictTracker {
 public:
  using Vector = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

  explicit DictTracker(const nb::dict& keys)
      : tracker_({.keys = settings_of(keys),
                  .warn = [this](const std::string& message) { warnings_.push_back(message); }}) {}

  nb::dict update(const Vector& points, double time, const std::string& person,
                  const Vector& confidence) {
    const Results& row = tracker_.update({points.data(), points.size()}, time, person,
                                         {confidence.data(), confidence.size()});
    // Making the names takes longer than filling in their values.
    if (names_.size() != row.columns.size()) {
      names_.clear();
      for (const std::string& name : row.columns) names_.push_back(text_of(name));
    }
    nb::dict cells;
    auto text = row.texts.begin();
    auto number = row.numbers.begin();
    for (std::size_t i = 0; i < names_.size(); ++i) {
      cells[names_[i]] = row.is_text[i] ? text_of(*text++) : nb::float_(*number++);
    }
    return cells;
  }

  // Those since the last call.
  nb::list warnings() { return texts_of(std::exchange(warnings_, {})); }

 private:
  std::vector<std::string> warnings_;
  Tracker tracker_;
  std::vector<nb::object> names_;
};

}  // namespace swarmfit::python
