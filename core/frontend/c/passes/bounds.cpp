// The bounds of rows and of member arrays (C17 6.5.6p8).
//
// A pointer into a member array has the array's first and last offset as companions, as in SoftBound
// (Nagarakatte and others). They are lost where it is stored in memory, and its object's bounds remain.
#include <llvm/IR/InstIterator.h>

#include "core/frontend/c/passes/companions.hpp"
#include "core/frontend/c/passes/passes.hpp"
#include "core/frontend/clang/marks.hpp"

namespace hector::c {
namespace {

// With `is_end`, the companion is the offset after the array, and otherwise that of its start. An end of 0
// says that the pointer is not narrowed.
Companions::Rules bound_rules(llvm::IntegerType* word, bool is_end) {
  return {
      [word](llvm::Type* type) { return type->isPointerTy() ? llvm::ConstantInt::get(word, 0) : nullptr; },
      [](const Companions& self, const llvm::Instruction& instruction) {
        return primitive_of(instruction) == mark::narrow ||
               (llvm::isa<llvm::GetElementPtrInst>(instruction) && self.has(instruction.getOperand(0)));
      },
      [word, is_end](Companions& self, llvm::Instruction& instruction, Insertion& code) {
        if (llvm::isa<llvm::GetElementPtrInst>(instruction)) return self.of(instruction.getOperand(0));
        llvm::Value* start = code.offset_of(instruction.getOperand(0));
        return is_end ? code.CreateAdd(start, code.CreateTrunc(instruction.getOperand(1), word)) : start;
      },
  };
}

// In the order of mark::Hazard.
constexpr auto hazards = std::to_array<std::pair<Fault, const char*>>({
    {Fault::Memory, "takes an argument of '...' as a type that no argument has after promotion"},
    {Fault::Unsupported, "keeping a pointer into a temporary"},
    {Fault::Unsupported, "a result that is wider than its bit-field, which gcc cuts and clang does not,"},
    {Fault::Unsupported, "an array with several sizes that have side effects"},
});

const llvm::Value* without_cast(const llvm::Value* value) {
  return llvm::isa<llvm::CastInst>(value) ? llvm::cast<llvm::CastInst>(value)->getOperand(0) : value;
}

// The first step by this index that follows in the block, before anything is accessed; or null.
llvm::Instruction* step_by(const llvm::Value& index, llvm::Instruction& from) {
  for (llvm::Instruction* next = from.getNextNode(); next != nullptr && !next->mayReadOrWriteMemory();
       next = next->getNextNode()) {
    if (llvm::isa<llvm::GetElementPtrInst>(next) &&
        without_cast(next->getOperand(next->getNumOperands() - 1)) == without_cast(&index))
      return next;
  }
  return nullptr;
}

void pass_through(llvm::CallBase& call) {
  call.replaceAllUsesWith(call.getArgOperand(0));
  call.eraseFromParent();
}

}  // namespace

void lower_local_marks(llvm::Module& module) {
  for (llvm::CallBase* call : calls_to(module, mark::realign)) pass_through(*call);
  for (llvm::CallBase* call : calls_to(module, mark::subscript)) {
    Insertion code(*call);
    llvm::Value* index = call->getArgOperand(0);
    // A rule is to see the index before the check ends the run.
    if (llvm::Instruction* step = step_by(*index, *call)) code.move_after(*step);

    code.check(code.CreateAnd(code.CreateICmpSGE(index, code.getInt64(0)),
                              code.CreateICmpSLT(index, call->getArgOperand(1))),
               Fault::Memory, "uses an index that leaves its row or its member array");
    call->eraseFromParent();
  }
  for (llvm::CallBase* call : calls_to(module, mark::hazard)) {
    const auto& [fault, text] =
        hazards.at(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
    Insertion code(*call);
    code.check(code.CreateIsNull(call->getArgOperand(1)), fault, text);
    call->eraseFromParent();
  }
  for (llvm::CallBase* call : calls_to(module, mark::literal)) {
    Insertion(*call).CreateMemMove(call->getArgOperand(0), {}, call->getArgOperand(1), {},
                                   call->getArgOperand(2));
    pass_through(*call);
  }
}

void check_member_bounds(llvm::Module& module, const PointsTo& points_to) {
  if (calls_to(module, mark::narrow).empty()) return;
  llvm::IntegerType* word = module.getDataLayout().getIntPtrType(module.getContext());
  Companions starts(module, points_to, bound_rules(word, false));
  Companions ends(module, points_to, bound_rules(word, true));
  for (bool has_grown = true; has_grown;) has_grown = starts.spread() && ends.spread();
  for (llvm::Instruction* each : starts.instructions()) {
    for (const auto& [pointer, count, writes] : memory_accesses(*each)) {
      if (count == nullptr || !ends.has(pointer)) continue;
      llvm::Value* start = starts.of(pointer);
      llvm::Value* end = ends.of(pointer);
      Insertion code(*each);
      llvm::Value* offset = code.offset_of(pointer);
      llvm::Value* bytes = code.CreateZExtOrTrunc(count, word);
      llvm::Value* is_inside =
          code.CreateAnd({code.CreateICmpSGE(offset, start), code.CreateICmpSLE(offset, end),
                          code.CreateICmpULE(bytes, code.CreateSub(end, offset))});
      code.check(code.CreateOr({code.CreateIsNull(end), code.CreateIsNull(bytes), is_inside}), Fault::Memory,
                 "makes an access that leaves its row or its member array");
    }
  }
  starts.finish();
  ends.finish();
}

void drop_bound_marks(llvm::Module& module) {
  for (const char* name : {mark::narrow, mark::widen}) {
    for (llvm::CallBase* call : calls_to(module, name)) pass_through(*call);
  }
}

}  // namespace hector::c
