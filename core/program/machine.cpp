#include "core/program/machine.hpp"

#include <algorithm>
#include <set>
#include <string_view>

namespace hector {

std::int64_t StaticObject::field(std::uint32_t slot) const {
  if (slot == slot::kind) return index(kind);
  return slot == slot::size || (slot == slot::room && is_writable) ? size : 0;
}

bool Machine::is_shared(const Symbol& variable) const {
  return variable.kind == Symbol::Kind::Global && !std::ranges::binary_search(thread_locals, variable.slot);
}

std::vector<const Named*> Machine::visible(ScopeId scope) const {
  std::vector<const Named*> found;
  std::set<std::string_view> taken;
  for (; scopes[scope].variable; scope = scopes[scope].outer) {
    if (taken.insert(scopes[scope].variable->name).second) found.push_back(&*scopes[scope].variable);
  }
  std::ranges::reverse(found);
  for (const Named& global : globals) {
    if (taken.insert(global.name).second) found.push_back(&global);
  }
  return found;
}

Expr Machine::value_at(Expr pointer, TypeId type) const {
  return types[type].is_scalar() ? read(pointer, types[type].sort(), types[type].width) : pointer;
}

Expr Machine::value_of(const Named& variable) const {
  return variable.in_memory ? value_at(variable.place, variable.type) : variable.place;
}

Expr Machine::value_of(const Type::Member& member, Expr object) const {
  Logic& logic = object.logic();
  const Expr place = advance(object, logic.number(static_cast<std::int64_t>(member.offset / 8)));
  if (member.bits == 0) return value_at(place, member.type);
  const auto skipped = static_cast<std::uint8_t>(member.offset % 8);
  const Width bytes{static_cast<std::uint8_t>((skipped + member.bits + 7) / 8 * 8)};
  return wrap(shift(Op::ShiftRight, read(place, Sort::Int, bytes), logic.number(skipped), 8),
              {member.bits, types[member.type].width.is_signed});
}

}  // namespace hector
