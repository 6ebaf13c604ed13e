// Clang marks no lifetime for a compound literal, for its own temporaries, or for a variable that a jump may
// pass. Theirs is worked out from where they are used.
#include "core/frontend/c/body.hpp"

namespace hector::c {
namespace {

using llvm::isa;

// Through members and elements too.
void add_uses(const llvm::Value& address, std::vector<const llvm::Use*>& uses) {
  for (const llvm::Use& use : address.uses()) {
    uses.push_back(&use);
    if (isa<llvm::GetElementPtrInst>(use.getUser())) add_uses(*use.getUser(), uses);
  }
}

const llvm::Instruction* user_of(const llvm::Use* use) {
  return llvm::cast<llvm::Instruction>(use->getUser());
}

bool lets_escape(const llvm::Use* use) {
  if (isa<llvm::StoreInst>(use->getUser())) return use->getOperandNo() == 0;
  return !isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::MemIntrinsic>(use->getUser());
}

}  // namespace

bool encloses(const llvm::DIScope* outer, const llvm::DIScope* inner) {
  while (inner != nullptr && inner != outer)
    inner = isa<llvm::DISubprogram>(inner) ? nullptr : inner->getScope();
  return inner != nullptr;
}

void Body::infer_lifetime(const llvm::AllocaInst& instruction, Local& local) {
  std::vector<const llvm::Use*> uses;
  add_uses(instruction, uses);
  if (uses.empty() || function_.getSubprogram() == nullptr) return;
  std::ranges::sort(uses, {}, [&](const llvm::Use* use) { return positions_.at(user_of(use)); });
  const llvm::Instruction* first = user_of(uses.front());
  const llvm::DILocalVariable* described = declared_at(instruction);
  if (std::ranges::none_of(uses, lets_escape)) {
    const auto is_near = [&](const llvm::Use* use) {
      return user_of(use)->getParent() == first->getParent();
    };
    if (described != nullptr || !std::ranges::all_of(uses, is_near)) return;
    local.has_markers = true;
    first_uses_.emplace(first, &instruction);
    last_uses_.emplace(user_of(uses.back()), &instruction);
    return;
  }
  const llvm::DIScope* scope = described != nullptr
                                   ? described->getScope()
                                   : (first->getDebugLoc() ? first->getDebugLoc()->getScope() : nullptr);
  const auto is_inside = [&](const llvm::Use* use) {
    return user_of(use)->getDebugLoc() && encloses(scope, user_of(use)->getDebugLoc()->getScope());
  };
  if (llvm::isa_and_nonnull<llvm::DILexicalBlock>(scope) && std::ranges::all_of(uses, is_inside))
    scoped_.push_back({&instruction, scope, std::nullopt});
}

void Body::before_instruction() {
  for (auto [each, last] = first_uses_.equal_range(current_); each != last; ++each)
    bring_to_life(*each->second, *current_);
  if (!current_->getDebugLoc() || current_->getDebugLoc().getLine() == 0 || current_->isTerminator() ||
      isa<llvm::PHINode>(current_))
    return;
  for (Scoped& each : scoped_) {
    const bool is_inside = encloses(each.scope, current_->getDebugLoc()->getScope());
    if (std::exchange(each.is_alive, is_inside) == is_inside) continue;
    const Expr object = locals_.at(each.local).variable;
    if (!is_inside) draft_.emit(Free{object});
    if (is_inside) either(allocated(object), [] {}, [&] { bring_to_life(*each.local, *current_); });
  }
}

void Body::after_instruction() {
  for (auto [each, last] = last_uses_.equal_range(current_); each != last; ++each)
    draft_.emit(Free{locals_.at(each->second).variable});
}

}  // namespace hector::c
