// A piece of machine code in the making. asmjit renamed its functions in 1.17 and again in 1.18; only this file and its
// source use those that differ.
#pragma once

#include <asmjit/x86.h>

#include <memory>

namespace doppio {

asmjit::Label new_label(asmjit::x86::Assembler& out);

class Assembly {
 public:
  Assembly();
  ~Assembly();

  asmjit::x86::Assembler& out();
  // Makes the code executable, `offset` bytes into its pages. Null if an instruction was wrong or the system refuses.
  std::shared_ptr<const void> publish(std::size_t offset);
  // These two hold once it is published.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t offset_of(const asmjit::Label& label) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace doppio
