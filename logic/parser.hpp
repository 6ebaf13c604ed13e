// One precedence-climbing parser for facts, formulae in both spellings, and temporal properties.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "logic/lexer.hpp"
#include "logic/syntax.hpp"

namespace hector {

class Parser {
 public:
  // `signature` tells `p->next` from an implication.
  Parser(const Range& range, Dialect dialect, const Signature& signature);

  // All of the text as one expression.
  Syntax whole();
  // One fact, with its full stop.
  Syntax fact();
  // Passes over one fact without building it, and returns where it stands.
  Range skip_fact();

  const Token& peek() const { return token_; }

 private:
  struct Infix;

  Syntax expression(int loosest);
  Syntax operand();
  Syntax primary();
  Syntax application(const Token& head);
  Syntax quantifier(const Token& head, std::string name);
  Syntax prefixed(Syntax::Kind kind, std::string name, int precedence);
  Infix infix() const;
  std::string_view temporal_prefix() const;
  bool at_field_access() const;
  bool is_bound(std::string_view name) const;
  std::vector<Syntax> arguments(std::string_view close, std::size_t binding);
  Syntax node(Syntax::Kind kind, std::string name, std::vector<Syntax> args, Range first) const;

  Token advance();
  Token ahead(int distance) const;
  void expect(std::string_view symbol);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  Lexer lexer_;
  Token token_;
  std::uint32_t consumed_end_;
  Dialect dialect_;
  const Signature& signature_;
  std::vector<std::string> bound_;
  std::uint32_t depth_ = 0;
};

}  // namespace hector
