#include "formula/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

#include "base/text.hpp"
#include "formula/functions.hpp"
#include "formula/tokens.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formula {
namespace {

Value require_vector(Value value) {
  if (value.size() == 0) throw Misuse("only a vector has elements, and this is one number");
  return value;
}

Value element_of(const Value& vector, int index) {
  const int size = vector.size();
  if (index < -size || index >= size) {
    throw Misuse(fmt::format("there is no element {}: they run from 0 to {}", index, size - 1));
  }
  return Value::number(vector.element(index < 0 ? index + size : index));
}

// As Python's.
Value slice_of(const Value& vector, const Phrase& phrase, const std::vector<Value>& earlier) {
  const int size = vector.size();
  const int step = phrase.parts[3] == kOmitted ? 1 : whole_number(earlier[phrase.parts[3]]);
  if (step == 0) throw Misuse("a slice's step cannot be 0");
  const int lowest = step > 0 ? 0 : -1;
  const auto end_point = [&](int part, bool at_top) {
    if (part == kOmitted) return at_top ? lowest + size : lowest;
    const int index = whole_number(earlier[part]);
    return std::clamp(index < 0 ? index + size : index, lowest, lowest + size);
  };
  const int first = end_point(phrase.parts[1], step < 0);
  const int span = (end_point(phrase.parts[2], step > 0) - first) * (step > 0 ? 1 : -1);
  if (span <= 0) throw Misuse("this slice is empty");
  return vector.slice(first, step, (span - 1) / std::abs(step) + 1);
}

Value list_of(std::span<const Value> parts) {
  std::vector<Expr> elements;
  for (const Value& part : parts) {
    part.graph().spend(part.size());
    for (int i = 0; i < std::max(part.size(), 1); ++i) elements.push_back(part.element(i));
  }
  return Value::list(std::move(elements));
}

}  // namespace

Expr Scope::number(const Formula& formula) {
  const std::vector<Phrase> phrases = parse(formula);
  const Value result = translate(formula, phrases).back();
  if (result.size() > 1) {
    refuse(formula, phrases.back().place,
           fmt::format("it gives {} numbers, and one is needed; reduce them, as with sum()",
                       result.size()));
  }
  return result.element(0);
}

std::vector<Condition> Scope::conditions(const Formula& formula) {
  const std::vector<Phrase> phrases = parse(formula);
  if (phrases.back().kind == Phrase::Kind::definition) {
    refuse(formula, formula.text.find('=', phrases.back().place), "to compare, write ==");
  }
  const std::vector<Value> values = translate(formula, phrases);
  std::vector<Condition> found;
  for (std::vector<const Phrase*> open{&phrases.back()}; !open.empty();) {
    const Phrase& phrase = *open.back();
    open.pop_back();
    const std::string_view symbol = phrase.kind == Phrase::Kind::call ? phrase.text : "";
    if (symbol == "and") {
      open.insert(open.end(), {&phrases[phrase.parts[1]], &phrases[phrase.parts[0]]});
      continue;
    }
    if (symbol != "==" && !symbol.starts_with('<') && !symbol.starts_with('>')) {
      refuse(formula, phrase.place, "a constraint compares two sides with <=, >=, <, > or ==");
    }
    std::array sides{values[phrase.parts[0]], values[phrase.parts[1]]};
    if (symbol.starts_with('>')) std::swap(sides[0], sides[1]);
    Condition::Kind kind = symbol.size() == 1 ? Condition::Kind::below : Condition::Kind::at_most;
    if (symbol == "==") kind = Condition::Kind::equal;
    for (const Expr piece : call("-", sides).pieces()) found.push_back({piece, kind});
  }
  return found;
}

std::vector<Value> Scope::translate(const Formula& formula, const std::vector<Phrase>& phrases) {
  std::vector<Value> values;
  for (const Phrase& phrase : phrases) {
    try {
      values.push_back(meaning(phrase, values));
    } catch (const Misuse& misuse) {
      refuse(formula, phrase.place, misuse.what());
    } catch (const TooLarge&) {
      refuse_size(formula);
    }
  }
  return values;
}

Value Scope::meaning(const Phrase& phrase, const std::vector<Value>& earlier) {
  std::vector<Value> parts;
  for (const int part : phrase.parts) {
    if (part != kOmitted) parts.push_back(earlier[part]);
  }
  switch (phrase.kind) {
    case Phrase::Kind::number:
      return Value::number(graph_.constant(phrase.value));
    case Phrase::Kind::name:
      return named(phrase.text);
    case Phrase::Kind::call:
      if (names_.contains(phrase.text) && !is_function(phrase.text)) {
        throw Misuse(fmt::format("'{0}' is no function; to multiply, write {0}*(...)",
                                 excerpt(phrase.text)));
      }
      return call(phrase.text, parts);
    case Phrase::Kind::list:
      return list_of(parts);
    case Phrase::Kind::element:
      return element_of(require_vector(parts[0]), whole_number(parts[1]));
    case Phrase::Kind::slice:
      return slice_of(require_vector(parts[0]), phrase, earlier);
    default:
      if (!names_.emplace(phrase.text, parts[0]).second) {
        throw Misuse(fmt::format("'{}' already has a meaning", excerpt(phrase.text)));
      }
      return parts[0];
  }
}

Value Scope::named(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  const bool is_pi = name == "pi" || name == "π";
  // A column `E` must not take the place of Euler's number.
  const bool is_constant = (is_pi || name == "e") && std::ranges::count(outside_.names, name) == 0;
  if (is_constant) return Value::number(graph_.constant(is_pi ? kPi : std::numbers::e));
  if (const auto found = outside_.find ? outside_.find(name) : std::nullopt) {
    return Value::number(*found);
  }
  if (is_function(name)) throw Misuse(fmt::format("{0} is a function, as in {0}(x)", name));
  std::vector<std::string_view> names(outside_.names.begin(), outside_.names.end());
  for (const auto& entry : names_) names.emplace_back(entry.first);
  names.emplace_back("pi");
  throw Misuse(fmt::format("unknown name '{}'; {}", excerpt(name), suggest(name, names)));
}

void refuse_size(const Formula& formula) {
  throw InputError(fmt::format("{}: written out, it takes more than the limit of {} operations",
                               formula.origin, Graph::kMostOperations));
}

}  // namespace swarmfit::formula

double swarmfit::formula::constant_value(const Formula& formula) {
  Graph graph;
  return Scope(graph).number(formula).node().value;
}
