#include "core/frontend/c/linking.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <map>

#include "core/frontend/c/events.hpp"
#include "core/frontend/c/library.hpp"
#include "core/frontend/c/library_calls.hpp"
#include "core/frontend/c/model_calls.hpp"
#include "core/frontend/c/threading.hpp"
#include "core/frontend/rows/rows.hpp"
#include "logic/spelling.hpp"

namespace hector::c {
namespace {

constexpr const char* lp64_layout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128";

DataModel model_of(const llvm::Module& module) {
  return module.getDataLayout().getPointerSize() == 4 ? DataModel::Ilp32 : DataModel::Lp64;
}

// LLVM would otherwise end the process at an error.
struct Complaints final : llvm::DiagnosticHandler {
  std::string first_error;

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    llvm::raw_string_ostream text(first_error);
    llvm::DiagnosticPrinterRawOStream printer(text);
    if (info.getSeverity() == llvm::DS_Error && first_error.empty()) info.print(printer);
    return true;
  }
};

std::unique_ptr<llvm::Module> parsed(const Unit& unit, const std::string& code, llvm::LLVMContext& context,
                                     bool is_for_excerpts = false) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIR({code, unit.file.native()}, error, context);
  if (!module && (error.getLineNo() <= 0 || unit.file.extension() != ".ll"))
    throw InputError(unit.file, error.getMessage().str());
  if (!module) {
    const std::shared_ptr<const Source> source = Source::of(unit.file, code);
    const auto at = static_cast<std::uint32_t>(
        std::min<std::size_t>(error.getLoc().getPointer() - code.data(), source->text().size()));
    throw InputError(Range{source.get(), at, at}, error.getMessage().str());
  }
  std::string flaw;
  llvm::raw_string_ostream flaws(flaw);
  if (language_of(unit.file) == Language::Ir && llvm::verifyModule(*module, &flaws))
    throw InputError(unit.file, "this is not valid LLVM IR: " + flaw.substr(0, flaw.find('\n')));
  const llvm::Triple target(module->getTargetTriple());
  // An excerpt uses no model of the library, and so no calling convention.
  if (!module->getTargetTriple().empty() &&
      !(is_for_excerpts && (target.isArch32Bit() || target.isArch64Bit())) &&
      (!target.isX86() || target.isOSWindows() || target.isX32()))
    throw InputError(unit.file, "it is for " + target.str() +
                                    ", and Hector knows only i386 and x86-64 with the System V conventions");
  if (module->getDataLayoutStr().empty()) module->setDataLayout(lp64_layout);
  if (module->getDataLayout().isBigEndian()) throw InputError(unit.file, "it is for a big-endian machine");
  return module;
}

void link_models(llvm::Module& module, const Compiling* with_rows = nullptr) {
  const llvm::MemoryBufferRef bitcode(library_bitcode(model_of(module)), "models");
  std::unique_ptr<llvm::Module> models =
      llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module.getContext()));
  for (llvm::Function& function : *models) {
    if (!function.isDeclaration()) function.addFnAttr(model_attribute);
  }
  if (with_rows != nullptr) rows::define_functions(module, *models, *with_rows);
  models->setDataLayout(module.getDataLayout());
  llvm::cantFail(models->materializeMetadata());
  if (llvm::NamedMDNode* flags = models->getModuleFlagsMetadata()) flags->eraseFromParent();
  specialise_models(*models, module);
  if (llvm::Linker::linkModules(module, std::move(models), llvm::Linker::LinkOnlyNeeded))
    throw InputError(module.getModuleIdentifier(), "it cannot be linked with the models of the C library");
}

llvm::Function& find_entry(llvm::Module& module, const std::optional<Snippet>& given) {
  const std::string name = given ? std::string(given->text()) : "main";
  if (llvm::Function* exact = module.getFunction(name); exact != nullptr && !exact->isDeclaration())
    return *exact;
  std::vector<std::string> known;
  std::vector<llvm::Function*> found;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && known.emplace_back(source_name(function)) == name)
      found.push_back(&function);
  }
  if (found.size() == 1) return *found.front();
  if (!given)
    throw InputError(module.getModuleIdentifier(), "there is no function 'main'; name another with --entry");
  if (found.empty()) throw InputError(given->range(), unknown_name("function", name, known));
  throw InputError(given->range(), "several functions have this name; give the mangled one, such as " +
                                       found.front()->getName().str());
}

// By priority.
std::multimap<std::uint64_t, llvm::Function*> listed_in(const llvm::Module& module, const char* list) {
  std::multimap<std::uint64_t, llvm::Function*> functions;
  const llvm::GlobalVariable* global = module.getNamedGlobal(list);
  if (global == nullptr || !global->hasInitializer()) return functions;
  for (const llvm::Use& item : global->getInitializer()->operands()) {
    const auto* entry = llvm::dyn_cast<llvm::ConstantStruct>(item.get());
    auto* function = entry != nullptr ? llvm::dyn_cast<llvm::Function>(entry->getOperand(1)) : nullptr;
    if (function != nullptr)
      functions.emplace(entry->getOperand(0)->getUniqueInteger().getZExtValue(), function);
  }
  return functions;
}

// Without optimisation every parameter is stored once, whether or not it is read.
bool is_read(const llvm::Argument& argument) {
  const auto* store = argument.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(argument.user_back()) : nullptr;
  if (store == nullptr || !llvm::isa<llvm::AllocaInst>(store->getPointerOperand()))
    return !argument.use_empty();
  return !store->getPointerOperand()->hasOneUse();
}

void add_start(llvm::Module& module, llvm::Function& entry, bool has_rules) {
  llvm::IRBuilder<> code(module.getContext());
  auto* start = llvm::Function::Create(llvm::FunctionType::get(code.getVoidTy(), false),
                                       llvm::GlobalValue::ExternalLinkage, start_function, module);
  start->addFnAttr(model_attribute);
  code.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", start));
  const auto call = [&](const std::string& name, llvm::Type* result,
                        const std::vector<llvm::Value*>& arguments) {
    std::vector<llvm::Type*> types;
    for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
    return code.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
                           arguments);
  };
  for (const auto& each : listed_in(module, "llvm.global_dtors"))
    call("atexit", code.getInt32Ty(), {each.second});
  for (const auto& each : listed_in(module, "llvm.global_ctors"))
    code.CreateCall(llvm::FunctionType::get(code.getVoidTy(), false), each.second);
  for (const char* list : {"llvm.global_ctors", "llvm.global_dtors"}) {
    if (llvm::GlobalVariable* global = module.getNamedGlobal(list); global != nullptr && global->use_empty())
      global->eraseFromParent();
  }
  const bool is_main = entry.getName() == "main";
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : entry.args()) {
    llvm::Type* type = parameter.getType();
    const unsigned number = parameter.getArgNo();
    if (type->isPointerTy() && !is_read(parameter)) {
      arguments.push_back(llvm::Constant::getNullValue(type));
    } else if (is_main && number == 1 && type->isPointerTy() && arguments[0]->getType()->isIntegerTy(32)) {
      arguments.push_back(call("__hector_arguments", type, {arguments[0]}));
    } else if ((is_main && type->isPointerTy()) || parameter.hasPassPointeeByValueCopyAttr() ||
               parameter.hasStructRetAttr() || parameter.getDereferenceableBytes() != 0) {
      arguments.push_back(call("__hector_outside", type, {}));
    } else {
      arguments.push_back(call(argument_prefix + std::to_string(number), type, {}));
    }
    if (is_main && number == 0 && type->isIntegerTy(32))
      call("__hector_require", code.getVoidTy(),
           {code.CreateZExt(code.CreateICmpSGT(arguments[0], code.getInt32(0)), type)});
  }
  for (const llvm::Argument& restricted : entry.args()) {
    llvm::Value* pointer = arguments[restricted.getArgNo()];
    for (llvm::Value* other : restricted.hasNoAliasAttr() ? arguments : std::vector<llvm::Value*>()) {
      if (other == pointer || other->getType() != pointer->getType()) continue;
      llvm::Value* is_null = code.CreateIsNull(pointer);
      call("__hector_require", code.getVoidTy(),
           {code.CreateZExt(code.CreateOr(is_null, code.CreateICmpNE(pointer, other)), code.getInt32Ty())});
    }
  }
  llvm::Value* result = code.CreateCall(&entry, arguments);
  // What a library function returns is its caller's to free.
  if (!is_main && !result->getType()->isVoidTy() && result->getType()->isSized()) {
    auto* kept =
        new llvm::GlobalVariable(module, result->getType(), false, llvm::GlobalValue::InternalLinkage,
                                 llvm::Constant::getNullValue(result->getType()), "__hector_result");
    code.CreateStore(result, kept);
  }
  const llvm::Function* own_exit = module.getFunction("exit");
  const bool has_handlers =
      module.getFunction("atexit") != nullptr || module.getFunction("__cxa_atexit") != nullptr;
  if (has_handlers && (own_exit == nullptr || own_exit->isDeclaration()))
    call("exit", code.getVoidTy(), {code.getInt32(0)});
  call("__hector_end", code.getVoidTy(), {});
  code.CreateUnreachable();
  // Otherwise every `exit` would seem able to call any function.
  if (llvm::Function* exit = module.getFunction("exit");
      exit != nullptr && exit->isDeclaration() && !has_handlers && !has_rules)
    exit->replaceAllUsesWith(module.getOrInsertFunction("_exit", exit->getFunctionType()).getCallee());
}

bool has_outside(const llvm::Module& module) {
  const auto is_pointer = [](const llvm::Value* value) {
    return value->getType()->isPointerTy() || value->getType()->isAggregateType();
  };
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() || function.use_empty()) continue;
    const llvm::StringRef name = function.getName();
    const bool is_input = name.starts_with("__VERIFIER_nondet_") || name.starts_with(argument_prefix);
    if (name == "__hector_outside") return true;
    if (is_built_in(function) && !is_input) continue;
    for (const llvm::User* user : function.users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr ? !llvm::isa<llvm::Function>(user)
                          : is_pointer(call) || std::ranges::any_of(call->args(), is_pointer))
        return true;
    }
  }
  return std::ranges::any_of(module.globals(), [](const llvm::GlobalVariable& global) {
    return global.isDeclaration() && !global.use_empty() && !global.getName().starts_with("_ZTV");
  });
}

void prepare_for_rules(Linked& linked) {
  describe_parameters(*linked.module);
  restore_signed_arithmetic(*linked.module);
  linked.members = std::make_shared<const Members>(*linked.module);
}

}  // namespace

std::string source_name(const llvm::Function& function) {
  const std::string mangled = function.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (mangled.starts_with("_Z") && !demangler.partialDemangle(mangled.c_str()) && demangler.isFunction()) {
    const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr),
                                                           &std::free);
    if (name) return name.get();
  }
  return function.getSubprogram() != nullptr && !function.getSubprogram()->getName().empty()
             ? function.getSubprogram()->getName().str()
             : mangled;
}

Linked read_alone(Unit unit, const Compiling& compiling, const Budget& budget) {
  Linked linked{std::make_unique<llvm::LLVMContext>(), nullptr, {}};
  linked.context->setDiagnosticHandler(std::make_unique<Complaints>());
  Compiled compiled = compile(unit, compiling.unsaved, compiling, Purpose::Excerpts, budget);
  // Not at once, since it also has every inline function of every header compiled.
  if (compiled.lacks_unused && language_of(unit.file) <= Language::PreprocessedC) {
    unit.flags.emplace_back("-femit-all-decls");
    compiled = compile(unit, compiling.unsaved, compiling, Purpose::Excerpts, budget);
  }
  linked.module = parsed(unit, compiled.code, *linked.context, true);
  linked.module->setIsNewDbgInfoFormat(true);
  prepare_for_rules(linked);
  return linked;
}

Linked link(const std::vector<Unit>& units, const std::optional<Snippet>& entry, const Compiling& compiling,
            const Budget& budget) {
  Linked linked{std::make_unique<llvm::LLVMContext>(), nullptr, {}};
  auto handler = std::make_unique<Complaints>();
  const Complaints& complaints = *handler;
  linked.context->setDiagnosticHandler(std::move(handler));
  for (const Unit& unit : units) {
    Unit adjusted = unit;
    std::ranges::copy(unit.unsupported, std::back_inserter(linked.unsupported));
    // Or a static function that nothing calls could not be the entry.
    if (entry && entry->text() != "main" && language_of(unit.file) <= Language::PreprocessedC)
      adjusted.flags.emplace_back("-femit-all-decls");
    const Compiled compiled = compile(adjusted, &unit == units.data() ? compiling.unsaved : std::nullopt,
                                      compiling, units.size() == 1 ? Purpose::Whole : Purpose::Part, budget);
    std::unique_ptr<llvm::Module> module = parsed(unit, compiled.code, *linked.context);
    module->setIsNewDbgInfoFormat(true);
    linked.remarks.insert(linked.remarks.end(), compiled.remarks.begin(), compiled.remarks.end());
    for (llvm::Function& function : *module) {
      simplify_checks(function);
      if (language_of(unit.file) == Language::Ir && !function.isDeclaration())
        function.addFnAttr(ir_attribute);
    }
    // It only keeps unused variables for formulae to name.
    if (llvm::GlobalVariable* used = module->getNamedGlobal("llvm.compiler.used");
        used != nullptr && used->use_empty())
      used->eraseFromParent();
    if (model_of(*module) !=
        compiling.data_model.value_or(model_of(linked.module ? *linked.module : *module)))
      throw InputError(unit.file, "it was compiled for the other data model");
    if (!linked.module) {
      linked.module = std::move(module);
    } else if (llvm::Linker::linkModules(*linked.module, std::move(module))) {
      throw InputError(unit.file, complaints.first_error);
    }
  }
  llvm::Module& module = *linked.module;
  if (module.getNamedValue(start_function) != nullptr)
    throw InputError(units[0].file, std::string("the name ") + start_function + " is reserved");
  linked.entry = &find_entry(module, entry);
  prepare_library_calls(*linked.entry, compiling);
  if (!compiling.rules.empty()) prepare_for_rules(linked);
  add_start(module, *linked.entry, !compiling.rules.empty());
  linked.has_threads = begin_threading(module, *linked.entry, compiling.is_competition);
  request_models(module);
  link_models(module, &compiling);
  complete_models(module, compiling.is_competition);
  linked.has_outside = has_outside(module);
  if (linked.has_outside && module.getFunction(resolve_function) == nullptr) {
    module.getOrInsertFunction(resolve_function, llvm::PointerType::get(*linked.context, 0),
                               module.getDataLayout().getIntPtrType(*linked.context));
    link_models(module);
  }
  if (linked.has_threads) finish_threading(module);
  return linked;
}

}  // namespace hector::c
