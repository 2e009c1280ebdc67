// `Z3(mk_not)(context, formula)` calls `Z3_mk_not`, in a library that is loaded only when a proof needs it.
#pragma once

#include <z3.h>

#include <array>

#include "logic/limit.h"
#include "support/os.h"

namespace doppio::kernel {

template <class Value>
os::Z3Argument z3_argument(Value value) {
  using Kind = os::Z3Argument::Kind;
  if constexpr (std::is_pointer_v<Value>) {
    const Kind kind = std::is_same_v<Value, const char*>                ? Kind::Text
                      : std::is_pointer_v<std::remove_pointer_t<Value>> ? Kind::Array
                                                                        : Kind::Number;
    return {kind, reinterpret_cast<std::uintptr_t>(value)};
  } else {
    return {Kind::Number, value};
  }
}

template <class Signature>
struct Z3Function;

template <class Result, class... Args>
struct Z3Function<Result(Args...)> {
  Result operator()(Args... args) const {
    if constexpr (os::kIsBrowser) {
      const std::array<os::Z3Argument, sizeof...(Args)> arguments{z3_argument(args)...};
      const std::optional<std::uintptr_t> word = os::call_z3(name, arguments);
      if constexpr (!std::is_void_v<Result>) {  // Destructors make such calls. A failure shows at the next call.
        if (!word) throw logic::GiveUp{logic::Limit::Z3};
        if constexpr (std::is_pointer_v<Result>) {
          return reinterpret_cast<Result>(*word);
        } else {
          return static_cast<Result>(static_cast<std::int32_t>(*word));
        }
      }
    } else {
      void* const address = os::z3_address(name);
      if (!address) throw logic::GiveUp{logic::Limit::Z3};
      return reinterpret_cast<Result (*)(Args...)>(address)(args...);
    }
  }

  const char* name;
};

#define Z3(name) (Z3Function<decltype(Z3_##name)>{"Z3_" #name})

}  // namespace doppio::kernel
