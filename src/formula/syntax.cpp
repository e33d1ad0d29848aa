// A recursive-descent parser for formulas.
//
// Precedence, from loosest to tightest: or, and, not, comparisons, + -, * /, a sign, ^, [ ].
#include "formula/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {
namespace {

class Parser {
 public:
  explicit Parser(const Formula& formula) : formula_(formula), tokens_(split_tokens(formula)) {}

  std::vector<SyntaxNode> statements() && {
    while (true) {
      const bool defines = peek().kind == Token::Kind::name && tokens_[next_ + 1].is("=");
      const Token name = peek();
      if (defines) next_ += 2;
      sign_at_line_start_.reset();
      const int value = expression();
      if (defines) add(SyntaxNode::Kind::definition, name, {value});

      const bool separated = take({";"}) || peek().starts_line;
      if (peek().kind == Token::Kind::end) {
        if (defines && sign_at_line_start_ && name.place != tokens_.front().place) {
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
    nodes_.push_back({kind, token.text, token.place, std::move(parts), token.value});
    return static_cast<int>(nodes_.size()) - 1;
  }

  int call(const Token& token, std::vector<int> parts) {
    return add(SyntaxNode::Kind::call, token, std::move(parts));
  }

  [[noreturn]] void refuse_next() const {
    const Token& token = peek();
    std::string cause = "expected an operator such as * before this";
    if (token.is("=")) cause = "to compare, write ==; only a name can be given a value";
    if (token.is(")") || token.is("]")) cause = "this bracket closes nothing";
    if (token.is(",")) cause = "a comma separates arguments; a number takes a decimal point";
    if (token.is(":")) cause = "a colon belongs in a slice, as in x[1:]";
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
  int multiplication() { return chain({"*", "/"}, &Parser::signed_power); }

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
    while (const auto bracket = take_attached("[")) {
      ++brackets_;
      const auto part = [&] { return peek().is(":") || peek().is("]") ? kOmitted : expression(); };
      std::vector<int> parts{value, peek().is(":") ? kOmitted : expression()};
      while (parts.size() < 4 && take({":"})) parts.push_back(part());
      close(*bracket, "]");
      const bool is_slice = parts.size() > 2;
      parts.resize(is_slice ? 4 : 2, kOmitted);
      value = add(is_slice ? SyntaxNode::Kind::slice : SyntaxNode::Kind::element, *bracket, parts);
    }
    return value;
  }

  std::vector<int> arguments(const Token& opening, std::string_view closing) {
    ++brackets_;
    std::vector<int> parts{expression()};
    while (take({","})) parts.push_back(expression());
    close(opening, closing);
    return parts;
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
      return bracket ? call(token, arguments(*bracket, ")"))
                     : add(SyntaxNode::Kind::name, token, {});
    }
    if (token.is("[")) return add(SyntaxNode::Kind::list, token, arguments(token, "]"));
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
  std::vector<SyntaxNode> nodes_;
  std::size_t next_ = 0;
  int depth_ = 0;
  int brackets_ = 0;
  std::optional<std::size_t> sign_at_line_start_;
};

}  // namespace

std::vector<SyntaxNode> parse(const Formula& formula) { return Parser(formula).statements(); }

}  // namespace swarmfit::formula
