#include "rewrite/x86/assembly.h"

#include "support/os.h"

#if ASMJIT_LIBRARY_VERSION >= 0x011200  // 1.18
#define ASMJIT_NAME(before_1_17, in_1_17, now) now
#elif ASMJIT_LIBRARY_VERSION >= 0x011100  // 1.17
#define ASMJIT_NAME(before_1_17, in_1_17, now) in_1_17
#else
#define ASMJIT_NAME(before_1_17, in_1_17, now) before_1_17
#endif
#define RENAMED(before, now) ASMJIT_NAME(before, before, now)

namespace doppio {

struct Assembly::Parts : asmjit::ErrorHandler {
  void RENAMED(handleError, handle_error)(asmjit::Error /*error*/, const char* /*message*/,
                                          asmjit::BaseEmitter* /*origin*/) override {
    has_failed = true;
  }

  asmjit::CodeHolder holder;
  asmjit::x86::Assembler out;
  bool has_failed = false;
};

asmjit::Label new_label(asmjit::x86::Assembler& out) { return out.RENAMED(newLabel, new_label)(); }

Assembly::Assembly() : parts_(std::make_unique<Parts>()) {
  parts_->holder.init(asmjit::Environment::host());
  parts_->holder.RENAMED(setErrorHandler, set_error_handler)(parts_.get());
  parts_->holder.attach(&parts_->out);
}

Assembly::~Assembly() = default;

asmjit::x86::Assembler& Assembly::out() { return parts_->out; }

std::shared_ptr<const void> Assembly::publish(std::size_t offset) {
  constexpr asmjit::Error kOk{};
  asmjit::CodeHolder& holder = parts_->holder;
  if (parts_->has_failed || holder.flatten() != kOk ||
      holder.ASMJIT_NAME(resolveUnresolvedLinks, resolveCrossSectionFixups, resolve_cross_section_fixups)() != kOk)
    return nullptr;
  const std::shared_ptr<const char> pages = os::executable_memory(size() + offset, [&](char* begin) {
    return holder.RENAMED(relocateToBase, relocate_to_base)(reinterpret_cast<std::uint64_t>(begin + offset)) == kOk &&
           holder.RENAMED(copyFlattenedData, copy_flattened_data)(begin + offset, size()) == kOk;
  });
  return pages ? std::shared_ptr<const void>(pages, pages.get() + offset) : nullptr;
}

std::size_t Assembly::size() const { return parts_->holder.RENAMED(codeSize, code_size)(); }

std::size_t Assembly::offset_of(const asmjit::Label& label) const {
  return parts_->holder.RENAMED(labelOffset, label_offset)(label);
}

}  // namespace doppio
