#include "core/program/formulae.hpp"

#include <unordered_map>

#include "core/program/typing.hpp"
#include "logic/parser.hpp"
#include "logic/shorthands.hpp"

namespace hector {

Scope scope_of(const Program& program, MethodId method) {
  std::unordered_map<std::string_view, const Symbol*> own;
  for (const Symbol* variable : program.methods[method].variables) own.emplace(variable->name, variable);
  return {
      .logic = *program.logic,
      .signature = program.signature,
      .variable = [&program, own = std::move(own)](std::string_view name) -> const Symbol* {
        if (const auto found = own.find(name); found != own.end()) return found->second;
        const auto found = program.globals_by_name.find(name);
        return found == program.globals_by_name.end() ? nullptr : found->second;
      },
      .visible =
          [&program, method] {
            std::vector<std::string> names;
            for (const Symbol* variable : program.visible_variables(method)) names.push_back(variable->name);
            return names;
          },
  };
}

Scope scope_of(const Program& program, MethodId method, ScopeId scope, const Syntax& formula) {
  if (!program.machine) return scope_of(program, method);
  const auto visible = [&program, scope] {
    std::vector<std::string> names{"NULL"};
    for (const Named* variable : program.machine->visible(scope)) names.push_back(variable->name);
    return names;
  };
  return {.logic = *program.logic,
          .signature = program.signature,
          .visible = visible,
          .typing = typing_of(program, scope, formula)};
}

Syntax read_formula(const Program& program, const Range& text, bool temporal,
                    const std::vector<std::string>& open) {
  Parser parser(text, temporal ? Dialect::Temporal : Dialect::Formula, program.signature);
  return expand(parser.whole(), program.signature, open);
}

void refuse_unknown_names(const Program& program, const Syntax& expanded) {
  const auto& known = program.signature.variables;
  for (const Syntax* name : variable_names(expanded)) {
    if (known.contains(name->name)) continue;
    Scope everything{*program.logic, program.signature, [](std::string_view) { return nullptr; },
                     [&] { return std::vector<std::string>(known.begin(), known.end()); }};
    elaborate(*name, everything, std::nullopt);  // Throws, with the nearest name.
  }
}

std::string location_name(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::Number) {
    return syntax.name.substr(std::min(syntax.name.find_first_not_of('0'), syntax.name.size() - 1));
  }
  if (syntax.kind != Syntax::Kind::Name)
    throw InputError(syntax.range, "expected a location: a number or a name");
  return syntax.name;
}

}  // namespace hector
