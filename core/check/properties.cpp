#include "core/check/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>

#include "core/model/observer.hpp"
#include "core/program/effects.hpp"
#include "core/program/formulae.hpp"
#include "logic/budget.hpp"
#include "logic/lexer.hpp"
#include "logic/spelling.hpp"

namespace hector {
namespace {

using Kind = Syntax::Kind;

Syntax temporal(std::string op, std::vector<Syntax> args) {
  const Range range = args.front().range;
  return {Kind::Temporal, std::move(op), std::move(args), range};
}

Syntax apply(std::string name, std::vector<Syntax> args) {
  const Range range = args.front().range;
  return {Kind::Apply, std::move(name), std::move(args), range};
}

Expr control_atom(const Program& program, MethodId current, const Syntax& atom) {
  expect_arity(atom, atom.name == "at" ? 2 : 1);
  const MethodId method = program.find_method(expect_name(atom.args[0], "a method"), atom.args[0].range);
  if (method != current || atom.name != "at") return program.logic->boolean(method == current);
  const std::string name = location_name(atom.args[1]);
  if (name == "asserterror" || name == "memerror") {
    // Every method has these, though the program holds them only where an edge leads to them.
    for (const LocationId location : program.methods[method].locations) {
      if (program.locations[location].name == name) return program.logic->at(index(location));
    }
    return program.logic->boolean(false);
  }
  return program.logic->at(index(program.find_location(method, name, atom.args[1].range)));
}

// An atom is false in a method that lacks one of its variables, or has that name with another sort. It is
// an error only if the sorts are wrong wherever the names are right.
Proposition read_proposition(const Program& program, const Syntax& syntax,
                             std::vector<std::string>& warnings) {
  struct Readings {
    bool any_good = false;
    std::exception_ptr error;
  };
  std::map<const Syntax*, Readings> readings;
  std::vector<const Syntax*> in_order;
  Proposition proposition{std::string(syntax.range.text()), {}};
  for (const MethodId method : program.methods.ids()) {
    Scope plain = scope_of(program, method);
    plain.control = [&](const Syntax& atom) { return control_atom(program, method, atom); };
    Scope scope = plain;
    scope.is_absent = [&](const Syntax& atom) {
      const auto is_visible = [&](const Syntax* name) { return plain.variable(name->name) != nullptr; };
      if (!readings.contains(&atom)) in_order.push_back(&atom);
      Readings& reading = readings[&atom];
      if (!std::ranges::all_of(variable_names(atom), is_visible)) return true;
      try {
        elaborate(atom, plain,
                  Sort::Bool);  // Only the sorts matter, so outer bound variables may stay loose.
      } catch (const InputError&) {
        reading.error = std::current_exception();
        return true;
      }
      reading.any_good = true;
      return false;
    };
    proposition.in_method.add(elaborate(syntax, scope, Sort::Bool));
  }
  for (const Syntax* atom : in_order) {
    if (readings[atom].any_good) continue;
    if (readings[atom].error) std::rethrow_exception(readings[atom].error);
    warnings.push_back(
        fmt::format("'{}' is always false, because no method has all its variables", atom->range.text()));
  }
  return proposition;
}

Property from_syntax(const Program& program, std::string name, const Syntax& syntax) {
  Property property{.name = std::move(name), .violation = "violates it"};
  try {
    property.formula = to_temporal(syntax, [&](const Syntax& part) {
      refuse_unknown_names(program, part);
      Proposition proposition = read_proposition(program, part, property.warnings);
      std::vector<Proposition>& all = property.propositions;
      auto same = std::ranges::find_if(all, [&](const Proposition& known) {
        return std::ranges::equal(known.in_method, proposition.in_method);
      });
      if (same == all.end()) same = all.insert(same, std::move(proposition));
      return static_cast<std::uint32_t>(same - all.begin());
    });
    monitor_of(property, false);
  } catch (const LimitReached& limit) {
    throw InputError(syntax.range, limit.what());
  }
  return property;
}

Syntax read(const Program& program, const Snippet& text) { return read_formula(program, text.range(), true); }

template <typename Bad>
Property invariant(const Program& program, const std::string& name, std::string text, std::string violation,
                   Bad bad) {
  Property property{name, {}, {{std::move(text), {}}}, std::move(violation)};
  for (const MethodId method : program.methods.ids()) property.propositions[0].in_method.add(bad(method));
  property.formula.add(Temporal::Op::Always, {property.formula.add(Literal{0, false})});
  return property;
}

Expr at_fault(const Program& program, MethodId method, Fault fault) {
  for (const LocationId location : program.methods[method].locations) {
    if (program.locations[location].fault == fault) return program.logic->at(index(location));
  }
  return program.logic->boolean(false);
}

Syntax at_place(const Snippet& place) {
  Lexer lexer(place.range(), Dialect::Formula);
  const Token method = lexer.next();
  const bool has_colon = lexer.next().is(":");
  const Token location = lexer.next();
  if (!method.is_name() || !has_colon || !(location.is_name() || location.kind == Token::Kind::Number) ||
      lexer.next().kind != Token::Kind::End) {
    throw InputError(place.range(), "expected METHOD:LOCATION, as in main:4");
  }
  return {Kind::Apply,
          "at",
          {{Kind::Name, method.name(), {}, method.range},
           {location.is_name() ? Kind::Name : Kind::Number, location.name(), {}, location.range}},
          place.range()};
}

}  // namespace

std::vector<std::string> property_names() { return {"assertions", "memory", "leaks", "cleanup"}; }

Property named_property(const Program& program, const Snippet& text) {
  Logic& logic = *program.logic;
  const std::string name(text.text());
  const Expr allocates = logic.boolean(program.effects->allocates(program.entry));
  if (name == "assertions") {
    return invariant(program, name, "at asserterror", "fails an assertion",
                     [&](MethodId method) { return at_fault(program, method, Fault::Assertion); });
  }
  if (name == "memory") {
    return invariant(program, name, "at memerror", "makes an invalid access or free",
                     [&](MethodId method) { return at_fault(program, method, Fault::Memory); });
  }
  if (name == "leaks") {
    return invariant(program, name, "an object is lost", "loses the last reference to a live object",
                     [&](MethodId) { return allocates && logic.leaked(); });
  }
  if (name == "cleanup") {
    Property cleanup = invariant(program, name, "ending with a live object",
                                 "ends with an object that is not freed", [&](MethodId method) {
                                   return method != program.entry
                                              ? logic.boolean(false)
                                              : allocates && logic.ending() && exists(logic.boolean(true));
                                 });
    cleanup.assumptions = {"a run that blocks or fails has nothing to clean up"};
    return cleanup;
  }
  if (name == "overflow" || name == "races" || name == "deadlock") {
    throw InputError(text.range(), fmt::format("'{}' does not apply to a fact program", name));
  }
  throw InputError(text.range(), unknown_name("property", name, property_names()));
}

std::vector<Property> default_properties(const Program& program) {
  return {named_property(program, {"", "assertions"}), named_property(program, {"", "memory"})};
}

Property ltl_property(const Program& program, const Snippet& formula) {
  return from_syntax(program, std::string(formula.text()), read(program, formula));
}

Property always_property(const Program& program, const Snippet& formula) {
  return from_syntax(program, fmt::format("always {}", formula.text()),
                     temporal("G", {read(program, formula)}));
}

Property never_property(const Program& program, const Snippet& formula) {
  return from_syntax(program, fmt::format("never {}", formula.text()),
                     temporal("G", {apply("not", {read(program, formula)})}));
}

Property until_property(const Program& program, const Snippet& holds, const Snippet& released_by) {
  return from_syntax(program, fmt::format("{} until {}", holds.text(), released_by.text()),
                     temporal("W", {read(program, holds), read(program, released_by)}));
}

Property trace_property(const Program& program, const Snippet& target, const std::optional<Snippet>& via) {
  Syntax syntax = temporal("G", {apply("not", {at_place(target)})});
  std::string place(target.text());
  if (via) {
    syntax = temporal("G", {apply("implies", {at_place(*via), std::move(syntax)})});
    place += fmt::format(" via {}", via->text());
  }
  Property property = from_syntax(program, "trace to " + place, syntax);
  property.violation = "reaches " + place;
  return property;
}

}  // namespace hector
