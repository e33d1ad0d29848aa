// Translates each node of a formula's syntax tree.
#include "formula/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "base/text.hpp"
#include "formula/functions.hpp"
#include "formula/join.hpp"
#include "formula/tokens.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formula {

void Scope::define(const std::vector<Data>& data) {
  for (const Data& entry : data) {
    if (!is_plain_name(entry.name))
      throw InputError(fmt::format("{}: {}", entry.origin, kNameRule));
    if (names_.contains(entry.name)) {
      throw InputError(fmt::format("{}: a parameter has this name too", entry.origin));
    }
    Shape shape;
    if (entry.shape.size() == 1) shape = Shape::vector(entry.shape[0]);
    if (entry.shape.size() == 2) shape = Shape::matrix(entry.shape[0], entry.shape[1]);
    define(entry.name, Value::known(graph_, entry.numbers, shape, Source::data));
  }
}

void Scope::add_definitions(const Formula& formula) {
  const Block& nodes = begin(formula);
  const SyntaxNode& last = nodes.back();
  if (last.kind != SyntaxNode::Kind::definition && last.kind != SyntaxNode::Kind::function) {
    refuse(formula, last.place, "beside objectives, it only names values, as in area = w*h");
  }
  translate(nodes);
}

std::vector<Expr> Scope::numbers(const Formula& formula, int count) {
  const Block& nodes = begin(formula);
  const SyntaxNode& last = nodes.back();
  if (last.kind == SyntaxNode::Kind::function) {
    refuse(formula, last.place, "this defines a function; a line with the result must follow it");
  }
  if (last.kind == SyntaxNode::Kind::equation || last.kind == SyntaxNode::Kind::initial) {
    refuse(formula, last.place, "a line with the result must follow the equations");
  }
  if (last.is_family()) {
    refuse(formula, last.place, "a loop needs brackets, as in sum(x[i] for i in range(9))");
  }
  const Operand operand = result_of(nodes);
  Value result;
  at(last, [&] { result = operand.real("the result"); });
  const int size = result.shape().size();
  if (size != count && count > 1) {
    refuse(formula, last.place,
           fmt::format("it gives {}, and y has {}; list one for each, as in [u, v]",
                       counted(size, "number"), count));
  }
  if (size != count) {
    refuse(formula, last.place,
           fmt::format("it gives {} numbers, and one is needed; reduce them, as with sum(){}", size,
                       writes_out_ ? ", or list as many columns under y" : ""));
  }
  std::vector<Expr> elements(count);
  for (int i = 0; i < count; ++i) elements[i] = result.element(i);
  return elements;
}

std::vector<Condition> Scope::conditions(const Formula& formula) {
  const Block& nodes = begin(formula);
  const SyntaxNode& last = nodes.back();
  if (last.kind == SyntaxNode::Kind::definition || last.kind == SyntaxNode::Kind::function ||
      last.kind == SyntaxNode::Kind::initial) {
    refuse(formula, formula.text.find('=', last.place), "to compare, write ==");
  }
  std::vector<Condition> found;
  if (last.is_family()) {
    translate(std::span(nodes).first(nodes.size() - 1));
    run_clauses(last.clauses(), [&] { add_conditions(last.body(), found); });
  } else {
    add_conditions(nodes, found);
  }
  return found;
}

void Scope::add_conditions(const Block& nodes, std::vector<Condition>& found) {
  const std::vector<Operand> values = translate(nodes);
  for (std::vector<const SyntaxNode*> open{&nodes.back()}; !open.empty();) {
    const SyntaxNode& node = *open.back();
    open.pop_back();
    const std::string_view symbol = node.kind == SyntaxNode::Kind::call ? node.text : "";
    if (symbol == "and") {
      open.insert(open.end(), {&nodes[node.parts[1]], &nodes[node.parts[0]]});
      continue;
    }
    at(node, [&] {
      if (symbol != "==" && !symbol.starts_with('<') && !symbol.starts_with('>')) {
        throw FormulaError("a constraint compares two sides with <=, >=, <, > or ==");
      }
      const auto side = [&](int k) {
        return Value(here(values[node.parts[k]]).real("a side of a constraint"));
      };
      std::array sides{side(0), side(1)};
      if (symbol.starts_with('>')) std::swap(sides[0], sides[1]);
      Condition::Kind kind = symbol.size() == 1 ? Condition::Kind::below : Condition::Kind::at_most;
      if (symbol == "==") kind = Condition::Kind::equal;
      for (const Expr piece : call("-", sides).pieces()) found.push_back({piece, kind});
    });
  }
}

const Block& Scope::begin(const Formula& formula) {
  Parsed& parsed = parsed_.emplace_back(Parsed{formula, {}});
  parsed.nodes = parse(parsed.formula);
  context_ = {.formula = &parsed.formula, .loop = {}};
  return parsed.nodes;
}

std::vector<Operand> Scope::translate(std::span<const SyntaxNode> nodes) {
  std::vector<Operand> values;
  for (const SyntaxNode& node : nodes) {
    at(node, [&] {
      const Operand operand = meaning(node, nodes, values);
      const Value& value = operand.re;
      const bool is_listed = value.is_known() || value.shape().loop;
      graph_.spend(1 + (is_listed ? value.shape().total() / kElementsPerOperation : 0));
      values.push_back(writes_out_ ? operand.map(std::mem_fn(&Value::written_out)) : operand);
    });
  }
  return values;
}

void Scope::at(const SyntaxNode& node, const std::function<void()>& action) {
  try {
    action();
  } catch (const FormulaError& error) {
    refuse(*context_.formula, node.place, error.what() + loop_variables_in(error.pass));
  } catch (const TooLarge&) {
    refuse_size(parsed_.back().formula);
  }
}

Operand Scope::meaning(const SyntaxNode& node, std::span<const SyntaxNode> nodes,
                       const std::vector<Operand>& earlier) {
  const auto part = [&](int number) {
    return number == kOmitted ? std::nullopt
                              : std::optional(here(earlier[number]).real("an index"));
  };
  const auto parts = [&] {
    std::vector<Operand> all;
    all.reserve(node.parts.size());
    for (const int number : node.parts) all.push_back(here(earlier[number]));
    return all;
  };
  // A loop or a function may meet an empty vector in its course. Anywhere else it is a mistake.
  const auto filled = [&](const Operand& value, const char* what) {
    if (context_.depth == 0 && value.re.shape().total() == 0) {
      throw FormulaError(fmt::format("this {} is empty", what));
    }
    return value;
  };
  switch (node.kind) {
    case SyntaxNode::Kind::number:
      if (!node.text.ends_with('j')) return Value::number(graph_.constant(node.value));
      return {Value::number(graph_.constant(0)), Value::number(graph_.constant(node.value))};
    case SyntaxNode::Kind::name:
      return named(node.text);
    case SyntaxNode::Kind::call:
      return node.text == "range" ? filled(called(node, parts()), "range") : called(node, parts());
    case SyntaxNode::Kind::list:
      return map_all(parts(), join);
    case SyntaxNode::Kind::subscripts: {
      std::vector<Subscript> subscripts;
      for (const int number : std::span(node.parts).subspan(1)) {
        const std::vector<int>& ends = nodes[number].parts;
        subscripts.push_back(nodes[number].kind == SyntaxNode::Kind::slice
                                 ? Subscript{{}, {part(ends[0]), part(ends[1]), part(ends[2])}}
                                 : Subscript{part(number), {}});
      }
      const auto pick = [&](const Value& target) {
        return subscripted(target, subscripts, context_.loop, external_.accepts_index);
      };
      return filled(earlier[node.parts[0]].map(pick), "slice");
    }
    case SyntaxNode::Kind::loop:
      return loop_result(node);
    case SyntaxNode::Kind::definition:
      require_unused(node.text);
      names_[std::string(node.text)] = earlier[node.parts[0]];
      [[fallthrough]];
    case SyntaxNode::Kind::clause:
      return earlier[node.parts[0]];
    case SyntaxNode::Kind::equation:
    case SyntaxNode::Kind::initial:
      add_equation(node, earlier[node.parts[0]]);
      break;
    case SyntaxNode::Kind::function:
      define_function(node);
      [[fallthrough]];
    case SyntaxNode::Kind::slice:
      break;
  }
  return {};
}

// Work is done in the innermost loop, since an outer one has passes that a filter leaves out.
Operand Scope::here(const Operand& operand) const {
  if (!operand.re.shape().loop) return operand;
  return operand.map([&](const Value& value) { return value.inside(context_.loop); });
}

void Scope::require_unused(std::string_view name) const {
  if (names_.contains(name) || find_function(name) != nullptr) {
    throw FormulaError(fmt::format("'{}' already has a meaning", excerpt(name)));
  }
}

const Operand* Scope::find_value(std::string_view name) const {
  for (std::size_t i = locals_.size(); i > context_.first_local; --i) {
    if (locals_[i - 1].name == name) return &locals_[i - 1].value;
  }
  const auto known = names_.find(name);
  return known == names_.end() ? nullptr : &known->second;
}

Operand Scope::named(std::string_view name) {
  if (const Operand* known = find_value(name)) return *known;
  const bool is_pi = name == "pi" || name == "π";
  // A column `E` must not take the place of Euler's number.
  const bool is_constant = (is_pi || name == "e") && std::ranges::count(external_.names, name) == 0;
  if (is_constant) return Value::number(graph_.constant(is_pi ? kPi : std::numbers::e));
  if (const auto found = external_.find ? external_.find(name) : std::nullopt) {
    const bool is_vector = !writes_out_ && found->length() > 0;
    return is_vector ? Value(*found, Shape::vector(found->length())) : Value::number(*found);
  }
  if (is_function(name) || find_function(name) != nullptr) {
    throw FormulaError(fmt::format("{0} is a function, as in {0}(x)", excerpt(name)));
  }
  std::vector<std::string_view> names(external_.names.begin(), external_.names.end());
  for (const auto& entry : names_) names.emplace_back(entry.first);
  for (const Local& local : std::span(locals_).subspan(context_.first_local)) {
    names.push_back(local.name);
  }
  names.emplace_back("pi");
  throw FormulaError(fmt::format("unknown name '{}'; {}", excerpt(name), suggest(name, names)));
}

void refuse_size(const Formula& formula) {
  throw InputError(fmt::format(
      "{}: written out, it takes more than the limit of {} operations, or of {} indices and data",
      formula.origin, Graph::kMostOperations, Graph::kMostElements));
}

double constant_value(const Formula& formula) {
  Graph graph;
  return Scope(graph).number(formula).node().value;
}

}  // namespace swarmfit::formula
