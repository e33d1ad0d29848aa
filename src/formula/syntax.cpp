// A recursive-descent parser for formulas.
//
// Precedence, from loosest to tightest: or, and, not, comparisons, + -, * / @, a sign, ^, [ ].
#include "formula/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {
namespace {

class Parser {
 public:
  explicit Parser(const Formula& formula) : formula_(formula), tokens_(split_tokens(formula)) {}

  Block statements() && {
    while (true) {
      const Token name = peek();
      sign_at_line_start_.reset();
      const bool defines = statement();

      const bool separated = take({";"}) || peek().starts_line;
      if (peek().kind == Token::Kind::end) {
        const bool may_be_result = name.place == tokens_.front().place &&
                                   nodes_.back().kind == SyntaxNode::Kind::definition;
        if (defines && sign_at_line_start_ && !may_be_result) {
          refuse(formula_, *sign_at_line_start_,
                 "this could continue the line above, or be the result; end that line with ';' or "
                 "with this sign");
        }
        return std::move(nodes_);
      }
      if (!separated || !defines) refuse_next();
    }
  }

 private:
  using Symbols = std::initializer_list<std::string_view>;

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }

  std::optional<Token> take(Symbols symbols) {
    if (std::ranges::none_of(symbols, [&](std::string_view s) { return peek().is(s); })) return {};
    return tokens_[next_++];
  }

  // A bracket at the start of a line opens a new statement, unless it is inside another.
  std::optional<Token> take_attached(std::string_view bracket) {
    return peek().starts_line && brackets_ == 0 ? std::nullopt : take({bracket});
  }

  int add(SyntaxNode::Kind kind, const Token& token, std::vector<int> parts) {
    nodes_.push_back({kind, token.text, token.place, std::move(parts), token.value, false, {}, {}});
    return static_cast<int>(nodes_.size()) - 1;
  }

  int call(const Token& token, std::vector<int> parts) {
    return add(SyntaxNode::Kind::call, token, std::move(parts));
  }

  // Moves the nodes from `first` on into a block of their own.
  Block cut(std::size_t first) {
    const auto start = nodes_.begin() + static_cast<std::ptrdiff_t>(first);
    Block block(std::make_move_iterator(start), std::make_move_iterator(nodes_.end()));
    nodes_.erase(start, nodes_.end());
    for (SyntaxNode& node : block) {
      for (int& part : node.parts) part -= part == kOmitted ? 0 : static_cast<int>(first);
    }
    return block;
  }

  // The token after the names that start at `first` and are separated by commas, if there are any.
  [[nodiscard]] std::optional<std::size_t> after_names(std::size_t first) const {
    for (std::size_t at = first; tokens_[at].kind == Token::Kind::name; at += 2) {
      if (!tokens_[at + 1].is(",")) return at + 1;
    }
    return {};
  }

  std::vector<std::string_view> names() {
    std::set<std::string_view> seen;
    std::vector<std::string_view> all;
    for (bool more = true; more; more = take({","}).has_value()) {
      if (!seen.insert(peek().text).second) refuse(formula_, peek().place, "this name comes twice");
      all.push_back(tokens_[next_++].text);
    }
    return all;
  }

  [[nodiscard]] bool starts_function() const {
    if (peek().kind != Token::Kind::name || !tokens_[next_ + 1].is("(")) return false;
    const auto end = after_names(next_ + 2);
    return end && tokens_[*end].is(")") && tokens_[*end + 1].is("=");
  }

  // Takes `name(time) =`, and returns the time.
  std::optional<double> take_start_of_initial() {
    if (peek().kind != Token::Kind::name || !tokens_[next_ + 1].is("(")) return {};
    const bool is_negative = tokens_[next_ + 2].is("-");
    const std::size_t at = next_ + (is_negative ? 3 : 2);
    if (tokens_[at].kind != Token::Kind::number || !tokens_[at + 1].is(")") ||
        !tokens_[at + 2].is("="))
      return {};
    next_ = at + 3;
    return is_negative ? -tokens_[at].value : tokens_[at].value;
  }

  [[nodiscard]] bool starts_loop() const {
    const auto end = peek().is_word("for") ? after_names(next_ + 1) : std::nullopt;
    return end && tokens_[*end].is_word("in");
  }

  // Returns whether it defines a name.
  bool statement() {
    const Token name = peek();
    const std::size_t first = nodes_.size();
    if (starts_function()) {
      next_ += 2;
      std::vector<std::string_view> arguments = names();
      next_ += 2;
      expression();
      Block body = cut(first);
      add(SyntaxNode::Kind::function, name, {});
      nodes_.back().names = std::move(arguments);
      nodes_.back().blocks.push_back(std::move(body));
      return true;
    }
    if (name.kind == Token::Kind::name && tokens_[next_ + 1].is("'")) {
      next_ += 3;
      add(SyntaxNode::Kind::equation, name, {expression()});
      return true;
    }
    if (const std::optional<double> time = take_start_of_initial()) {
      add(SyntaxNode::Kind::initial, name, {expression()});
      nodes_.back().value = *time;
      return true;
    }
    if (name.kind == Token::Kind::name && tokens_[next_ + 1].is("=")) {
      next_ += 2;
      add(SyntaxNode::Kind::definition, name, {expression()});
      return true;
    }
    expression();
    if (starts_loop()) loop(Token(peek()), first);
    return false;
  }

  // The body has been read, as the nodes from `first` on.
  int loop(const Token& owner, std::size_t first) {
    std::vector<Block> blocks;
    blocks.push_back(cut(first));
    while (starts_loop() || peek().is_word("if")) {
      const Token word = tokens_[next_++];
      std::vector<std::string_view> variables;
      if (word.text == "for") {
        variables = names();
        ++next_;
      }
      add(SyntaxNode::Kind::clause, word, {expression()});
      nodes_.back().names = std::move(variables);
      blocks.push_back(cut(first));
    }
    const int node = add(SyntaxNode::Kind::loop, owner, {});
    nodes_.back().blocks = std::move(blocks);
    return node;
  }

  [[noreturn]] void refuse_next() const {
    const Token& token = peek();
    std::string cause = "expected an operator such as * before this";
    if (token.is("=")) cause = "to compare, write ==; only a name can be given a value";
    if (token.is(")") || token.is("]")) cause = "this bracket closes nothing";
    if (token.is(",")) cause = "a comma separates arguments; a number takes a decimal point";
    if (token.is(":")) cause = "a colon belongs in a slice, as in x[1:]";
    if (token.is_word("for")) {
      cause = "a loop is written as sum(x[i] for i in range(9)), or in [...] with nothing else";
    }
    if (token.is_word("if")) cause = "write a choice as if(condition, yes, no)";
    if (tokens_[next_ - 1].is(";"))
      cause = "only a named value, as in r = x^2, can come before ';'";
    refuse(formula_, token.place, cause);
  }

  void close(const Token& opening, std::string_view bracket) {
    if (peek().kind == Token::Kind::end || peek().is(";") ||
        peek().is(bracket == ")" ? "]" : ")")) {
      refuse(formula_, opening.place, fmt::format("this bracket has no '{}'", bracket));
    }
    if (!take({bracket})) refuse_next();
    --brackets_;
  }

  int chain(Symbols symbols, int (Parser::*operand)()) {
    int left = (this->*operand)();
    while (const auto symbol = take(symbols)) {
      if (symbol->starts_line && brackets_ == 0 && (symbol->is("+") || symbol->is("-"))) {
        sign_at_line_start_ = symbol->place;
      }
      const int right = (this->*operand)();
      left = call(*symbol, {left, right});
    }
    return left;
  }

  int deeper(int (Parser::*rule)()) {
    if (++depth_ > kMostDepth + 1) {
      refuse(formula_, peek().place, fmt::format("it is nested deeper than {} levels", kMostDepth));
    }
    const int node = (this->*rule)();
    --depth_;
    return node;
  }

  int expression() { return deeper(&Parser::disjunction); }
  int disjunction() { return chain({"or"}, &Parser::conjunction); }
  int conjunction() { return chain({"and"}, &Parser::negation); }
  int addition() { return chain({"+", "-"}, &Parser::multiplication); }
  int multiplication() { return chain({"*", "/", "@"}, &Parser::signed_power); }

  int negation() {
    const auto symbol = take({"not"});
    return symbol ? call(*symbol, {deeper(&Parser::negation)}) : comparison();
  }

  // As in Python, a < b < c means a < b and b < c.
  int comparison() {
    int left = addition();
    std::optional<int> all;
    while (auto symbol = take({"<", "<=", ">", ">=", "==", "!="})) {
      const int right = addition();
      const int holds = call(*symbol, {std::exchange(left, right), right});
      symbol->text = "and";
      all = all ? call(*symbol, {*all, holds}) : holds;
    }
    return all.value_or(left);
  }

  int signed_power() {
    if (const auto sign = take({"-", "+"})) {
      const int operand = deeper(&Parser::signed_power);
      return sign->is("-") ? call(*sign, {operand}) : operand;
    }
    const int base = indexed();
    if (take({"²"})) {
      const Token two{Token::Kind::number, "^", tokens_[next_ - 1].place, false, 2};
      return call(two, {base, add(SyntaxNode::Kind::number, two, {})});
    }
    const auto symbol = take({"^"});
    return symbol ? call(*symbol, {base, deeper(&Parser::signed_power)}) : base;
  }

  int indexed() {
    int value = primary();
    while (true) {
      if (const auto mark = take({".T"})) {
        value = call(*mark, {value});
        continue;
      }
      const auto bracket = take_attached("[");
      if (!bracket) return value;
      ++brackets_;
      std::vector<int> parts{value, subscript()};
      while (take({","})) parts.push_back(subscript());
      close(*bracket, "]");
      value = add(SyntaxNode::Kind::subscripts, *bracket, parts);
    }
  }

  int subscript() {
    const Token start = peek();
    std::vector<int> parts{start.is(":") ? kOmitted : expression()};
    while (parts.size() < 3 && take({":"})) {
      const bool is_omitted = peek().is(":") || peek().is("]") || peek().is(",");
      parts.push_back(is_omitted ? kOmitted : expression());
    }
    if (parts.size() == 1) return parts[0];
    parts.resize(3, kOmitted);
    return add(SyntaxNode::Kind::slice, start, parts);
  }

  // The arguments of a call or the parts of a list. One loop may stand in their place.
  int bracketed(SyntaxNode::Kind kind, const Token& owner, const Token& opening) {
    const bool is_call = kind == SyntaxNode::Kind::call;
    ++brackets_;
    const std::size_t first = nodes_.size();
    std::vector<int> parts{expression()};
    int node = 0;
    if (starts_loop()) {
      node = loop(owner, first);
    } else {
      bool has_axis = false;
      while (!has_axis && take({","})) {
        has_axis = is_call && peek().is_word("axis") && tokens_[next_ + 1].is("=");
        if (has_axis) next_ += 2;
        parts.push_back(expression());
      }
      node = add(kind, owner, std::move(parts));
      nodes_.back().has_axis = has_axis;
    }
    close(opening, is_call ? ")" : "]");
    return node;
  }

  int primary() {
    const Token token = peek();
    if (token.kind == Token::Kind::end) {
      refuse(formula_, token.place, next_ == 0 ? "it is empty" : "it ends too soon");
    }
    ++next_;
    if (token.kind == Token::Kind::number) return add(SyntaxNode::Kind::number, token, {});
    if (token.kind == Token::Kind::name) {
      const auto bracket = take_attached("(");
      return bracket ? bracketed(SyntaxNode::Kind::call, token, *bracket)
                     : add(SyntaxNode::Kind::name, token, {});
    }
    if (token.is("[")) return bracketed(SyntaxNode::Kind::list, token, token);
    if (!token.is("(")) {
      refuse(formula_, token.place,
             fmt::format("expected a number, a name or '(', and not '{}'", excerpt(token.text)));
    }
    ++brackets_;
    const int inside = expression();
    close(token, ")");
    return inside;
  }

  const Formula& formula_;
  std::vector<Token> tokens_;
  Block nodes_;
  std::size_t next_ = 0;
  int depth_ = 0;
  int brackets_ = 0;
  std::optional<std::size_t> sign_at_line_start_;
};

void add_free_names(const Block& nodes, std::vector<std::string_view>& bound,
                    std::vector<std::string_view>& free) {
  for (const SyntaxNode& node : nodes) {
    if (node.kind == SyntaxNode::Kind::name && std::ranges::count(bound, node.text) == 0) {
      free.push_back(node.text);
    }
    if (node.kind == SyntaxNode::Kind::definition) bound.push_back(node.text);
    const std::size_t outer = bound.size();
    bound.insert(bound.end(), node.names.begin(), node.names.end());
    if (node.blocks.empty()) continue;
    for (const Block& clause : node.clauses()) add_free_names(clause, bound, free);
    add_free_names(node.body(), bound, free);
    bound.resize(outer);
  }
}

}  // namespace

Block parse(const Formula& formula) { return Parser(formula).statements(); }

std::vector<std::string_view> free_names(const Block& nodes) {
  std::vector<std::string_view> bound;
  for (const SyntaxNode& node : nodes) {
    if (node.kind == SyntaxNode::Kind::equation) bound.push_back(node.text);
  }
  std::vector<std::string_view> free;
  add_free_names(nodes, bound, free);
  return free;
}

}  // namespace swarmfit::formula
