#include "term/number.h"

#include <gmpxx.h>

#include <charconv>
#include <cstring>

#include "support/stoppable.h"

namespace doppio {
namespace {

// A big integer is its sign, then its limbs.
Term from_mpz(Terms& terms, mpz_srcptr value) {
  if (mpz_fits_slong_p(value) != 0 && Term::fits_small(mpz_get_si(value))) return Term::small(mpz_get_si(value));
  const std::size_t limbs = mpz_size(value);
  const Term sign = Term::small(mpz_sgn(value));
  std::uint64_t* cell = terms.heap().allocate(limbs + 3);
  cell[0] = header::make(Layout::Bytes, SymbolId::Integer, terms.sort_of(sign), 0);
  cell[1] = (limbs + 1) * sizeof(mp_limb_t);
  cell[2] = sign.word();
  std::copy_n(mpz_limbs_read(value), limbs, cell + 3);
  return Term::at(cell);
}

static_assert(sizeof(mp_limb_t) == 8 && sizeof(long) == 8);

// An integer term as GMP reads it, without a copy.
class IntegerView {
 public:
  explicit IntegerView(Term integer) {
    if (integer.is_small()) {
      limb_ = static_cast<mp_limb_t>(std::abs(integer.integer()));
      mpz_roinit_n(&value_, &limb_, integer.integer() < 0 ? -1 : 1);
    } else {
      const auto limbs = static_cast<mp_size_t>(integer.bytes().size() / sizeof(mp_limb_t)) - 1;
      mpz_roinit_n(&value_, reinterpret_cast<const mp_limb_t*>(integer.cell() + 3),
                   limbs * Term::from_word(integer.cell()[2]).integer());
    }
  }
  IntegerView(const IntegerView&) = delete;
  IntegerView& operator=(const IntegerView&) = delete;
  [[nodiscard]] mpz_srcptr get() const { return &value_; }

 private:
  mp_limb_t limb_ = 0;
  __mpz_struct value_{};
};

bool is_fraction(Term number) { return number.symbol() == SymbolId::Rational; }
Term numerator(Term number) { return is_fraction(number) ? number.arg(0) : number; }
Term denominator(Term number) { return is_fraction(number) ? number.arg(1) : Term::small(1); }

mpq_class to_mpq(Term number) {
  return {mpz_class(IntegerView(numerator(number)).get()), mpz_class(IntegerView(denominator(number)).get())};
}

Term fraction(Terms& terms, Term top, Term bottom) {
  if (bottom == Term::small(1)) return top;
  return terms.tuple(std::array{top, bottom}, SymbolId::Rational, terms.sorts().with_role(SortRole::Fraction));
}

Term from_mpq(Terms& terms, const mpq_class& value) {
  return fraction(terms, from_mpz(terms, value.get_num_mpz_t()), from_mpz(terms, value.get_den_mpz_t()));
}

Term compared(Terms& terms, Builtin operation, int order) {
  switch (operation) {
    case Builtin::Less: return terms.boolean(order < 0);
    case Builtin::LessEqual: return terms.boolean(order <= 0);
    case Builtin::Greater: return terms.boolean(order > 0);
    default: return terms.boolean(order >= 0);
  }
}

// Fractions whose parts have 31 bits, so that products do not overflow.
Term calculate_small_fractions(Terms& terms, Builtin operation, Term a, Term b) {
  const std::array parts{numerator(a), denominator(a), numerator(b), denominator(b)};
  if (!std::ranges::all_of(parts, [](Term part) { return part.is_small() && std::abs(part.integer()) >> 31 == 0; }))
    return {};
  const std::int64_t left = parts[0].integer() * parts[3].integer();
  const std::int64_t right = parts[2].integer() * parts[1].integer();
  if (is_comparison(operation)) return compared(terms, operation, left < right ? -1 : static_cast<int>(left > right));
  std::int64_t top = 0;
  std::int64_t bottom = parts[1].integer() * parts[3].integer();
  switch (operation) {
    case Builtin::Add: top = left + right; break;
    case Builtin::Subtract: top = left - right; break;
    case Builtin::Multiply: top = parts[0].integer() * parts[2].integer(); break;
    case Builtin::Divide:
      top = right < 0 ? -left : left;
      bottom = std::abs(right);
      break;
    default: return {};
  }
  if (top == 0) return Term::small(0);
  const auto size = static_cast<mp_limb_t>(std::abs(top));
  const auto common = static_cast<std::int64_t>(mpn_gcd_1(&size, 1, static_cast<mp_limb_t>(bottom)));
  return fraction(terms, make_integer(terms, top / common), make_integer(terms, bottom / common));
}

Term calculate_fractions(Terms& terms, Builtin operation, Term a, Term b) {
  if (const Term result = calculate_small_fractions(terms, operation, a, b)) return result;
  const mpq_class x = to_mpq(a);
  const mpq_class y = to_mpq(b);
  if (is_comparison(operation)) return compared(terms, operation, cmp(x, y));
  switch (operation) {
    case Builtin::Add: return from_mpq(terms, x + y);
    case Builtin::Subtract: return from_mpq(terms, x - y);
    case Builtin::Multiply: return from_mpq(terms, x * y);
    case Builtin::Divide: return from_mpq(terms, x / y);
    case Builtin::Remainder: return from_mpq(terms, x - mpz_class(x / y) * y);
    default: return {};
  }
}

Term calculate_integers(Terms& terms, Builtin operation, Term a, Term b) {
  const IntegerView first(a);
  const IntegerView second(b);
  mpz_srcptr x = first.get();
  mpz_srcptr y = second.get();
  if (is_comparison(operation)) return compared(terms, operation, mpz_cmp(x, y));
  const int least_sign = std::min(mpz_sgn(x), mpz_sgn(y));
  static mpz_class scratch;  // Kept, so that it does not allocate each time.
  mpz_ptr result = scratch.get_mpz_t();
  switch (operation) {
    case Builtin::Add: mpz_add(result, x, y); break;
    case Builtin::Subtract: mpz_sub(result, x, y); break;
    case Builtin::Multiply: mpz_mul(result, x, y); break;
    case Builtin::Quotient: mpz_tdiv_q(result, x, y); break;
    case Builtin::Remainder: mpz_tdiv_r(result, x, y); break;
    case Builtin::Divides: return mpz_sgn(x) == 0 ? Term() : terms.boolean(mpz_divisible_p(y, x) != 0);
    case Builtin::Distance:
    case Builtin::PositiveDistance:
      if (least_sign < static_cast<int>(operation == Builtin::PositiveDistance)) return {};
      mpz_sub(result, x, y);
      mpz_abs(result, result);
      if (operation == Builtin::PositiveDistance && scratch == 0) scratch = 1;
      break;
    case Builtin::PositiveQuotient:
      if (least_sign < 1) return {};
      mpz_tdiv_q(result, x, y);
      if (scratch == 0) scratch = 1;
      break;
    default: return {};
  }
  return from_mpz(terms, result);
}

std::size_t bytes_of(Term number) {
  if (is_fraction(number)) return bytes_of(number.arg(0)) + bytes_of(number.arg(1));
  return number.is_small() ? 0 : number.bytes().size();
}

// GMP cannot be stopped. Above this size, all but its linear operations may take a good part of a second.
constexpr std::size_t kLongBytes = 1 << 19;
constexpr std::size_t kWorkspaceFactor = 8;

// The number is made in a copy of the process, if there can be one. There the heap has the same addresses, so what it
// gained is taken over. Without a copy, the second set of words is garbage.
Term make_stoppably(Terms& terms, FunctionRef<Term()> make) {
  const std::string made = run_stoppable([&] {
    const std::uint64_t* first = terms.heap().top;
    const Term number = make();
    *terms.heap().allocate(1) = number.word();
    return std::string(reinterpret_cast<const char*>(first), reinterpret_cast<const char*>(terms.heap().top));
  });
  std::memcpy(terms.heap().allocate(made.size() / 8), made.data(), made.size());
  return Term::from_word(terms.heap().top[-1]);
}

// GMP would abort. Its code has unwind tables, so the exception passes through it.
[[maybe_unused]] const bool kAllocatorIsSet = [] {
  static constexpr auto kResize = [](void* block, std::size_t /*old_size*/, std::size_t size) {
    void* resized = std::realloc(block, size);
    if (!resized) throw std::bad_alloc();
    return resized;
  };
  mp_set_memory_functions([](std::size_t size) { return kResize(nullptr, 0, size); }, kResize, nullptr);
  return true;
}();

}  // namespace

Term make_integer(Terms& terms, std::int64_t value) {
  return Term::fits_small(value) ? Term::small(value)
                                 : from_mpz(terms, mpz_class(static_cast<long>(value)).get_mpz_t());
}

Term read_number(Terms& terms, const std::string& value) {
  std::int64_t small = 0;
  const auto [end, failure] = std::from_chars(value.data(), value.data() + value.size(), small);
  if (failure == std::errc() && end == value.data() + value.size()) return make_integer(terms, small);
  const auto read = [&] { return from_mpq(terms, mpq_class(value, 10)); };
  return value.size() > 4 * kLongBytes ? make_stoppably(terms, read) : read();
}

std::string number_text(Term number) {
  if (number.is_small()) return std::to_string(number.integer());
  const auto write = [&] { return to_mpq(number).get_str(); };
  if (bytes_of(number) <= kLongBytes) return write();
  budget::require_room(bytes_of(number) * 2 * kWorkspaceFactor);
  return run_stoppable(write);
}

Term calculate(Terms& terms, Builtin operation, Term a, Term b) {
  if (!is_number(a)) return {};
  switch (operation) {
    case Builtin::Successor: return is_fraction(a) ? Term() : calculate(terms, Builtin::Add, a, Term::small(1));
    case Builtin::Predecessor:
      if (is_fraction(a) || mpz_sgn(IntegerView(a).get()) <= 0) return {};
      return calculate(terms, Builtin::Subtract, a, Term::small(1));
    case Builtin::Negate: return calculate(terms, Builtin::Subtract, Term::small(0), a);
    case Builtin::Quotient:
    case Builtin::Remainder:
    case Builtin::Divide:
      if (b == Term::small(0)) return {};
      break;
    default: break;
  }
  if (!is_number(b)) return {};
  const bool fractions = operation == Builtin::Divide || is_fraction(a) || is_fraction(b);
  const auto compute = [&] {
    return fractions ? calculate_fractions(terms, operation, a, b) : calculate_integers(terms, operation, a, b);
  };
  const std::size_t bytes = bytes_of(a) + bytes_of(b);
  if (bytes <= kLongBytes) return compute();
  budget::poll();
  budget::require_room(bytes * kWorkspaceFactor);
  const bool is_sum = operation == Builtin::Add || operation == Builtin::Subtract || operation == Builtin::Distance ||
                      is_comparison(operation);
  const bool is_linear = std::min(bytes_of(a), bytes_of(b)) < 1 << 8 || (is_sum && !fractions);
  return is_linear || (!fractions && bytes <= 8 * kLongBytes) ? compute() : make_stoppably(terms, compute);
}

}  // namespace doppio
