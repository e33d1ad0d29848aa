#include "apps/fit/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/fit/result_table.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;
using formula::Parameter;

// An integer with bounds from the data is searched as one of so many steps between them.
constexpr double kStepsOfAnInteger = 1 << 20;

const formula::Formula& entry_of(const std::vector<formula::Formula>& list, int element) {
  return list[element % list.size()];
}

bool is_free(const Parameter& p, int element) {
  if (!p.from_data) return !p.is_fixed(element);
  return entry_of(p.from_data->min, element).text != entry_of(p.from_data->max, element).text;
}

std::vector<bool> find_shared(const FitOptions& options) {
  std::vector<std::string_view> names(options.parameters.size());
  std::ranges::transform(options.parameters, names.begin(), &Parameter::name);
  std::vector<bool> is_shared(names.size());
  for (const auto& [name, origin] : options.shared) {
    if (const auto found = std::ranges::find(names, name); found != names.end()) {
      is_shared[found - names.begin()] = true;
      if (const Parameter& p = options.parameters[found - names.begin()];
          p.from_data && !p.size && !is_free(p, 0)) {
        refuse(origin, "'{}' is fixed at each curve's own value, so it cannot be shared",
               excerpt(name));
      }
    } else if (name == "all") {
      is_shared.assign(names.size(), true);
    } else {
      refuse(origin, "there is no parameter '{}'; {}", excerpt(name), suggest(name, names));
    }
  }
  return is_shared;
}

Parameter as_searched(const Parameter& stated, bool is_held) {
  if (!stated.from_data && !is_held) return stated;
  Parameter p = stated;
  const auto& data = stated.from_data;
  const std::size_t distinct = data ? std::max(data->min.size(), data->max.size())
                                    : std::max(stated.min.size(), stated.max.size());
  p.min.assign(distinct, 0);
  p.max.assign(distinct, 0);
  for (int i = 0; i < std::ssize(p.min); ++i) {
    if (!is_free(stated, i) && !data) p.min[i] = p.max[i] = stated.bounds(i).lower;
    if (is_free(stated, i) && !is_held) p.max[i] = stated.integer ? kStepsOfAnInteger - 1 : 1;
  }
  p.values.clear();
  p.start.clear();
  if (is_held || !stated.periodic) p.scale = formula::Scale::linear;
  if (is_held) p.integer = p.periodic = false;
  return p;
}

std::vector<Parameter> all_as_searched(std::vector<Parameter> parameters,
                                       const std::vector<bool>& is_shared, bool holds_shared) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = as_searched(parameters[i], holds_shared && is_shared[i]);
  }
  return parameters;
}

formula::Space space_of(const std::vector<Parameter>& parameters) {
  Table taken = with_first_columns({});
  std::size_t elements = 0;
  for (const Parameter& parameter : parameters) {
    taken.add_numbers(parameter.name + "_sd");
    for (int i = 0; i < parameter.size.value_or(1) && elements <= kMostParameters; ++i) {
      if (!parameter.is_fixed(i)) ++elements;
    }
    if (elements > kMostParameters) {
      refuse(parameter.origin, "a fit takes at most {} free parameters", kMostParameters);
    }
  }
  return {parameters, taken};
}

}  // namespace

CurveParameters::CurveParameters(const FitOptions& options, bool holds_shared)
    : stated_(options.parameters),
      is_shared_(find_shared(options)),
      holds_shared_(holds_shared),
      searched_(all_as_searched(stated_, is_shared_, holds_shared)),
      space_(space_of(searched_)) {
  using Role = Slot::Role;
  for (const formula::Element& element : space_.elements()) {
    const Parameter& p = stated_[element.parameter];
    const int i = element.index;
    const bool is_shared = is_shared_[element.parameter] && is_free(p, i);
    Placement& placement = placements_.emplace_back();
    if (is_shared) placement.held = slot_for({Role::held, true, {}});
    if (!p.from_data) continue;
    const auto& [min, max, start] = *p.from_data;
    placement.lower = placement.upper = slot_for({Role::lower, is_shared, entry_of(min, i)});
    if (!is_free(p, i)) continue;
    placement.upper = slot_for({Role::upper, is_shared, entry_of(max, i)});
    if (!start.empty()) placement.start = slot_for({Role::start, is_shared, entry_of(start, i)});
  }
}

// Equal bounds have one slot, so that like terms of a sum still look alike.
int CurveParameters::slot_for(Slot slot) {
  const auto found = std::ranges::find_if(slots_, [&](const Slot& other) {
    return slot.role <= Slot::Role::upper && other.role == slot.role &&
           other.is_shared == slot.is_shared && other.formula->text == slot.formula->text;
  });
  const auto place = static_cast<int>(found - slots_.begin());
  if (found == slots_.end()) slots_.push_back(std::move(slot));
  return place;
}

bool CurveParameters::has_data_bounds() const {
  return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.formula.has_value(); });
}

void CurveParameters::drop_log_scales(std::span<const int> parameters) {
  for (const int parameter : parameters) searched_[parameter].scale = formula::Scale::linear;
  space_ = space_of(searched_);
}

Expr CurveParameters::within_bounds(std::size_t element, Expr x, const Nodes& constant) const {
  const Placement& placement = placements_[element];
  const Parameter& p = stated_[space_.elements()[element].parameter];
  const Expr lower = constant(placement.lower);
  const Expr upper = constant(placement.upper);
  if (placement.lower == placement.upper) return lower;
  if (p.integer) {
    const Expr first = -apply(Op::floor, -lower);
    const Expr count = apply(Op::floor, upper) - first + 1;
    return first + apply(Op::floor, (x + 0.5) * (1 / kStepsOfAnInteger) * count);
  }
  if (p.scale == formula::Scale::linear) return lower + x * (upper - lower);
  return confine(lower * apply(Op::exp, x * apply(Op::log, upper / lower)), lower, upper);
}

CurveParameters::Defined CurveParameters::define(formula::Graph& graph, formula::Scope& scope,
                                                 const Nodes& axis, const Nodes& constant) const {
  Defined defined{space_.define(graph, scope, axis), {}};
  defined.values = defined.in_box;
  for (std::size_t e = 0; e < placements_.size(); ++e) {
    const formula::Element& element = space_.elements()[e];
    const Parameter& p = stated_[element.parameter];
    if (holds_shared_ && placements_[e].held >= 0) {
      defined.values[e] = constant(placements_[e].held);
    } else if (p.from_data) {
      defined.values[e] = within_bounds(e, defined.in_box[e], constant);
    }
    const int size = p.size.value_or(1);
    const bool is_changed = p.from_data || (holds_shared_ && is_shared_[element.parameter]);
    if (!is_changed || element.index + 1 < size) continue;
    const auto own = std::span(defined.values).subspan(e + 1 - size, size);
    const formula::Value value =
        p.size ? formula::Value::list({own.begin(), own.end()}) : formula::Value::number(own[0]);
    Parameter sorted = p;
    std::ranges::sort(sorted.values);
    scope.define(p.name, p.from_data ? value : with_whole_ranges(sorted, value));
  }
  return defined;
}

double CurveParameters::place_on_axis(std::size_t element, double value,
                                      std::span<const double> constants) const {
  const formula::Element& own = space_.elements()[element];
  if (const Parameter& p = stated_[own.parameter]; p.from_data) {
    const double lower = constants[placements_[element].lower];
    const double upper = constants[placements_[element].upper];
    double share = (value - lower) / (upper - lower);
    if (p.scale == formula::Scale::log) share = std::log(value / lower) / std::log(upper / lower);
    if (p.integer) {
      share = (value - std::ceil(lower) + 0.5) / (std::floor(upper) - std::ceil(lower) + 1);
    }
    share = clamp(share, 0, 1);
    return p.integer ? std::floor(share * (kStepsOfAnInteger - 1)) : share;
  }
  const Parameter& p = space_.parameter(own);
  if (p.values.empty()) return p.scale == formula::Scale::log ? std::log(value) : value;
  return static_cast<double>(std::ranges::lower_bound(p.values, value) - p.values.begin()) + 0.5;
}

void CurveParameters::place_starts(std::span<double> constants) const {
  for (std::size_t e = 0; e < placements_.size(); ++e) {
    const int start = placements_[e].start;
    if (start < 0 || std::isnan(constants[start])) continue;
    constants[start] = place_on_axis(e, constants[start], constants);
  }
}

std::string CurveParameters::fault_of(std::span<const double> constants) const {
  for (std::size_t e = 0; e < placements_.size(); ++e) {
    if (placements_[e].lower < 0) continue;
    const formula::Element& element = space_.elements()[e];
    const Parameter& p = stated_[element.parameter];
    const double lower = constants[placements_[e].lower];
    const double upper = constants[placements_[e].upper];
    const char* cause = nullptr;
    if (p.integer && std::ceil(lower) > upper) cause = "there is no whole number between them";
    if (p.scale == formula::Scale::log && lower <= 0) cause = "a log scale needs a min above 0";
    if (lower > upper) cause = "they are reversed";
    if (!std::isfinite(upper - lower)) {
      cause = "a column in a bound needs one value in a curve, or else take its min, max or mean";
    }
    if (cause == nullptr) continue;
    return fmt::format("the bounds of {} are {} to {}; {}", space_.name(element), lower, upper,
                       cause);
  }
  return {};
}

}  // namespace swarmfit::fit
