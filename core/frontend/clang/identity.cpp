#include "core/frontend/clang/identity.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include <array>

namespace hector::syntax {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::Token;

// Gcc 12 has none of these.
constexpr auto clang_macros = std::to_array<llvm::StringRef>(
    {"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__clang_version__",
     "__clang_literal_encoding__", "__clang_wide_literal_encoding__", "__llvm__", "__has_feature",
     "__has_extension", "__has_warning", "__has_declspec_attribute", "__has_constexpr_builtin",
     "__is_identifier"});
// Both compilers have these, so only their values tell them apart.
constexpr auto version_macros = std::to_array<llvm::StringRef>(
    {"__GNUC__", "__GNUG__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "__VERSION__"});

// Follows whether the text that is being read is the user's own.
class OwnText : public clang::PPCallbacks {
 public:
  explicit OwnText(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void FileChanged(SourceLocation place, FileChangeReason /*reason*/, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID /*previous*/) final {
    const bool is_predefined =
        preprocessor_.getSourceManager().getFileID(place) == preprocessor_.getPredefinesFileID();
    // The main file is entered once before any macro is defined.
    has_started_ = has_started_ || is_predefined;
    const bool is_own = has_started_ && !is_predefined && !clang::SrcMgr::isSystem(kind);
    if (std::exchange(is_own_, is_own) != is_own) cross_border(place);
  }

 protected:
  virtual void cross_border(SourceLocation /*place*/) {}
  bool is_own() const { return is_own_; }
  clang::Preprocessor& preprocessor() const { return preprocessor_; }

 private:
  clang::Preprocessor& preprocessor_;
  bool has_started_ = false;
  bool is_own_ = false;
};

class IdentityWatch final : public OwnText {
 public:
  IdentityWatch(clang::Preprocessor& preprocessor, bool& is_asked)
      : OwnText(preprocessor), is_asked_(is_asked) {}

  void MacroExpands(const Token& name, const MacroDefinition& /*definition*/, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    note(name, clang_macros);
    note(name, version_macros);
  }
  void Defined(const Token& name, const MacroDefinition& /*definition*/,
               clang::SourceRange /*range*/) override {
    note(name, clang_macros);
  }
  void Ifdef(SourceLocation /*place*/, const Token& name, const MacroDefinition& /*definition*/) override {
    note(name, clang_macros);
  }
  void Ifndef(SourceLocation /*place*/, const Token& name, const MacroDefinition& /*definition*/) override {
    note(name, clang_macros);
  }
  using OwnText::Elifdef;
  void Elifdef(SourceLocation /*place*/, const Token& name, const MacroDefinition& /*definition*/) override {
    note(name, clang_macros);
  }
  using OwnText::Elifndef;
  void Elifndef(SourceLocation /*place*/, const Token& name, const MacroDefinition& /*definition*/) override {
    note(name, clang_macros);
  }

 private:
  void note(const Token& name, llvm::ArrayRef<llvm::StringRef> macros) {
    if (is_own() && llvm::is_contained(macros, name.getIdentifierInfo()->getName())) is_asked_ = true;
  }

  bool& is_asked_;
};

// Null undefines the macro.
void set_macro(clang::Preprocessor& preprocessor, clang::IdentifierInfo* name, clang::MacroInfo* definition,
               SourceLocation place) {
  if (definition != nullptr) {
    preprocessor.appendDefMacroDirective(name, definition, place);
  } else if (preprocessor.getMacroInfo(name) != nullptr) {
    void* room = preprocessor.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
    preprocessor.appendMacroDirective(name, new (room) clang::UndefMacroDirective(place));
  }
}

// Each of the macros has one definition for the user's text and another for the system's headers.
class GccIdentity final : public OwnText {
 public:
  GccIdentity(clang::Preprocessor& preprocessor, std::string_view version)
      : OwnText(preprocessor), version_(version) {}

 private:
  void cross_border(SourceLocation place) override {
    if (!std::exchange(is_prepared_, true)) prepare();
    for (auto& [name, other] : waiting_)
      set_macro(preprocessor(), name, std::exchange(other, preprocessor().getMacroInfo(name)), place);
  }

  void prepare() {
    for (const llvm::StringRef name : clang_macros) add(name, "");
    add("__GNUC__", version_);
    add("__GNUG__", version_);
    add("__GNUC_MINOR__", "2");
    add("__GNUC_PATCHLEVEL__", "0");
    add("__VERSION__", '"' + version_ + ".2.0\"");
  }

  // The value is one token, or empty if gcc lacks the macro.
  void add(llvm::StringRef spelling, const std::string& value) {
    clang::IdentifierInfo* name = preprocessor().getIdentifierInfo(spelling);
    const clang::MacroInfo* known = preprocessor().getMacroInfo(name);
    if (known == nullptr ||
        (known->getDefinitionLoc().isValid() &&
         preprocessor().getSourceManager().isWrittenInCommandLineFile(known->getDefinitionLoc())))
      return;
    clang::MacroInfo* definition = nullptr;
    if (!value.empty()) {
      Token token;
      token.startToken();
      token.setKind(value.starts_with('"') ? clang::tok::string_literal : clang::tok::numeric_constant);
      preprocessor().CreateString(value, token);
      definition = preprocessor().AllocateMacroInfo(token.getLocation());
      definition->setDefinitionEndLoc(token.getLocation());
      definition->setTokens(token, preprocessor().getPreprocessorAllocator());
    }
    waiting_.emplace_back(name, definition);
  }

  std::string version_;
  bool is_prepared_ = false;
  // The definitions for the other side of the border.
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> waiting_;
};

// Since version 11, gcc's attribute `malloc` may name a deallocator, which serves only warnings. Clang
// refuses the arguments, so inside `__attribute__(...)` a macro drops them, along with the attribute.
class DeallocatorFilter {
 public:
  explicit DeallocatorFilter(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const Token& token) {
    if (token.is(clang::tok::kw___attribute) && !is_inside_) {
      exchange(token.getLocation());
    } else if (is_inside_) {
      depth_ +=
          static_cast<int>(token.is(clang::tok::l_paren)) - static_cast<int>(token.is(clang::tok::r_paren));
      if (depth_ <= 0) exchange(token.getLocation());
    }
  }

 private:
  void exchange(SourceLocation place) {
    if (waiting_.empty()) {
      clang::MacroInfo* nothing = preprocessor_->AllocateMacroInfo(place);
      nothing->setIsFunctionLike();
      nothing->setIsC99Varargs();
      nothing->setParameterList(preprocessor_->getIdentifierInfo("__VA_ARGS__"),
                                preprocessor_->getPreprocessorAllocator());
      for (const char* name : {"malloc", "__malloc__"})
        waiting_.emplace_back(preprocessor_->getIdentifierInfo(name), nothing);
    }
    for (auto& [name, other] : waiting_)
      set_macro(*preprocessor_, name, std::exchange(other, preprocessor_->getMacroInfo(name)), place);
    is_inside_ = !is_inside_;
    depth_ = 0;
  }

  clang::Preprocessor* preprocessor_;
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> waiting_;
  bool is_inside_ = false;
  int depth_ = 0;
};

}  // namespace

void watch_identity(clang::Preprocessor& preprocessor, bool& is_asked) {
  preprocessor.addPPCallbacks(std::make_unique<IdentityWatch>(preprocessor, is_asked));
}

void pose_as_gcc(clang::Preprocessor& preprocessor, std::string_view version) {
  preprocessor.addPPCallbacks(std::make_unique<GccIdentity>(preprocessor, version));
  preprocessor.setTokenWatcher(DeallocatorFilter(preprocessor));
}

}  // namespace hector::syntax
