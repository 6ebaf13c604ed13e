// hector-clang: clang 19, cut down to making bitcode, which marks in the code what only the syntax tree knows
// (marks.hpp). It is linked statically, since Debian's clang spends most of a small compilation on loading
// its shared libraries.
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/TargetParser/Host.h>

#include <cstdlib>

#include "core/frontend/clang/identity.hpp"
#include "core/frontend/clang/marking.hpp"

// Debian's clang refers to the optimiser Polly, whose passes never run here.
// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}

namespace {

class MarkingAction final : public clang::EmitBCAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(hector::syntax::marking_consumer(compiler.getASTContext()));
    consumers.push_back(EmitBCAction::CreateASTConsumer(compiler, file));
    return consumers.back() ? std::make_unique<clang::MultiplexConsumer>(std::move(consumers)) : nullptr;
  }
};

// What the options of identity.hpp ask for.
struct Identity {
  bool is_reported = false;
  bool is_asked = false;
  std::string_view gcc_version;

  // Whether the word is one of those options.
  bool takes(std::string_view word) {
    if (word == hector::syntax::report_identity_option) return is_reported = true;
    if (!word.starts_with(hector::syntax::as_gcc_option)) return false;
    gcc_version = word.substr(hector::syntax::as_gcc_option.size());
    return true;
  }
};

class IdentityAction final : public clang::WrapperFrontendAction {
 public:
  IdentityAction(std::unique_ptr<clang::FrontendAction> action, Identity& identity)
      : WrapperFrontendAction(std::move(action)), identity_(identity) {}

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    if (identity_.is_reported) hector::syntax::watch_identity(compiler.getPreprocessor(), identity_.is_asked);
    if (!identity_.gcc_version.empty())
      hector::syntax::pose_as_gcc(compiler.getPreprocessor(), identity_.gcc_version);
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  Identity& identity_;
};

// Null for all but bitcode, the preprocessed text and the list of included files.
std::unique_ptr<clang::FrontendAction> action_for(clang::frontend::ActionKind kind, bool marks) {
  if (kind == clang::frontend::PrintPreprocessedInput)
    return std::make_unique<clang::PrintPreprocessedAction>();
  if (kind == clang::frontend::RunPreprocessorOnly) return std::make_unique<clang::PreprocessOnlyAction>();
  if (kind != clang::frontend::EmitBC) return nullptr;
  return marks ? std::make_unique<MarkingAction>() : std::make_unique<clang::EmitBCAction>();
}

// False, with a message, unless the arguments ask for one of those, of one file, and no more.
bool read_arguments(llvm::ArrayRef<const char*> arguments, clang::CompilerInvocation& invocation) {
  auto* options = new clang::DiagnosticOptions;
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, options,
                                       new clang::TextDiagnosticPrinter(llvm::errs(), options));
  diagnostics.setIgnoreAllWarnings(true);
  clang::driver::Driver driver(arguments[0], llvm::sys::getDefaultTargetTriple(), diagnostics);
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(arguments));
  if (!compilation || diagnostics.hasErrorOccurred()) return false;
  if (compilation->getJobs().size() == 1) {
    const llvm::ArrayRef<const char*> words = compilation->getJobs().begin()->getArguments();
    if (!words.empty() && llvm::StringRef(words[0]) == "-cc1" &&
        clang::CompilerInvocation::CreateFromArgs(invocation, words.drop_front(), diagnostics,
                                                  arguments[0]) &&
        action_for(invocation.getFrontendOpts().ProgramAction, false) &&
        invocation.getFrontendOpts().Plugins.empty())
      return true;
  }
  llvm::errs() << "the flags ask for more than the compilation of one file\n";
  return false;
}

}  // namespace

// The arguments are a whole command of clang's. Its first word says where clang's own headers are.
int main(int argc, char** argv) {
  const bool marks = argc > 1 && llvm::StringRef(argv[1]) == "--marks";
  std::vector<const char*> command;
  Identity identity;
  for (int i = marks ? 2 : 1; i < argc; ++i) {
    if (!identity.takes(argv[i])) command.push_back(argv[i]);
  }
  clang::CompilerInstance compiler;
  if (command.empty() || !read_arguments(command, compiler.getInvocation())) return 2;
  compiler.createDiagnostics();
  std::unique_ptr<clang::FrontendAction> action = action_for(compiler.getFrontendOpts().ProgramAction, marks);
  if (identity.is_reported || !identity.gcc_version.empty())
    action = std::make_unique<IdentityAction>(std::move(action), identity);
  const bool succeeded = compiler.ExecuteAction(*action);
  if (succeeded && identity.is_asked) llvm::errs() << hector::syntax::identity_note;
  std::_Exit(succeeded ? 0 : 1);
}
