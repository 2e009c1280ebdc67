// The part of `MatchCompiler` that matches sequences. It works on places, and builds no part that is not read.
//
// What has a known length is taken from the two ends. Each other wide variable but the last is a loop over its cuts.
#include "rewrite/helpers.h"
#include "rewrite/match_compiler.h"

namespace doppio {

class MatchCompiler::SequenceCompiler {
 public:
  SequenceCompiler(MatchCompiler& matcher, const Pattern& pattern, const Value& subject, Label fail)
      : matcher_(matcher),
        code_(matcher.code_),
        bindings_(matcher.bindings_),
        pattern_(pattern),
        subject_(subject),
        parts_(pattern.args),
        fail_(fail),
        to_(matcher.count(pattern, subject, fail)) {}

  Label compile() {
    if (std::ranges::count_if(parts_, [&](const Pattern& part) { return is_open(part); }) > 2)
      has_matched_ = code_.copy(Operand::number(0));
    SmallVector<const Pattern*> bound;
    for (take_ends(); !parts_.empty(); take_ends()) {
      const Pattern& wide = *bound.emplace_back(&parts_.front());
      const Operand begin = from_;
      from_ = parts_.size() == 1 ? to_ : choose_cut();
      parts_ = parts_.subspan(1);
      matcher_.bind_part(pattern_.symbol, wide, subject_,
                         {.operands = code_.keep(std::array{begin, from_}), .helper = helpers::slice});
      bindings_.variables[wide.variable].run = Run{subject_.at, begin, from_};
      bindings_.variables[wide.variable].run_symbol = pattern_.symbol;
    }
    if (has_runs_ && from_ != to_) code_.branch(Opcode::JumpUnlessSame, from_, to_, fail_);
    if (has_matched_) code_.move(has_matched_->index(), Operand::number(1));
    for (const Pattern* wide : bound) matcher_.check_part(pattern_.symbol, *wide, subject_, fail_);
    return fail_;
  }

 private:
  // The last loop, as the next one needs to know it.
  struct Loop {
    Label give_up;           // Passes over the cuts that are further to the right.
    const Pattern* part;     // Its variable.
    const Pattern* end;      // Of the parts that were left.
    std::vector<bool> open;  // The variables that were not bound before it.
  };

  [[nodiscard]] bool is_open(const Pattern& part) const { return part.wide && !matcher_.is_key(part); }
  [[nodiscard]] static std::int64_t least_length(std::span<const Pattern> parts) {
    return std::ranges::count(parts, false, &Pattern::optional);
  }

  Operand compute(Opcode opcode, Operand a, Operand b) {
    const int slot = code_.reserve();
    code_.add({.opcode = opcode, .result = slot, .a = a, .b = b});
    return Operand::slot(slot);
  }

  // Of a part that is bound.
  Run run_of(const Pattern& part) {
    if (!part.wide) return {view_of(code_, *matcher_.key_of(part)).at, Operand::number(0), Operand::number(1)};
    if (const Bindings::Variable& known = bindings_.variables[part.variable]; known.run_symbol == pattern_.symbol)
      return *known.run;
    const Operand value = view_of(code_, *matcher_.key_of(part)).at;
    return {value, Operand::number(0), count_elements(code_, pattern_.symbol, value)};
  }

  void take(End end) {
    const Pattern& part = end == End::Front ? parts_.front() : parts_.back();
    parts_ = end == End::Front ? parts_.subspan(1) : parts_.first(parts_.size() - 1);
    const Operand begin = from_;
    Operand& moved = end == End::Front ? from_ : to_;
    if (!part.wide) {
      if (end == End::Back) to_ = code_.offset(to_, -1);
      fail_ = matcher_.match(part, matcher_.element(pattern_.symbol, subject_, moved), fail_);
      if (end == End::Front) from_ = code_.offset(from_, 1);
      return;
    }
    has_runs_ = true;
    const Run run = run_of(part);
    moved =
        compute(end == End::Front ? Opcode::Add : Opcode::Subtract, moved, compute(Opcode::Subtract, run.to, run.from));
    code_.branch(Opcode::JumpIfLess, to_, code_.offset(from_, least_length(parts_)), fail_);
    code_.effect({.symbol = pattern_.symbol,
                  .a = subject_.at,
                  .b = end == End::Front ? begin : to_,
                  .operands = code_.keep(std::array{run.sequence, run.from, run.to}),
                  .helper = helpers::has_run},
                 fail_);
  }

  void take_ends() {
    while (!parts_.empty()) {
      if (is_open(parts_.front()) && is_open(parts_.back())) return;
      take(is_open(parts_.front()) ? End::Back : End::Front);
    }
  }

  // The instruction that moves a cut on to where the next part can start, if it can tell.
  std::optional<Instruction> seeker(const Pattern& next, Operand limit) {
    Instruction seek{.symbol = pattern_.symbol, .a = subject_.at};
    if (matcher_.is_key(next)) {
      const Run run = run_of(next);
      seek.operands = code_.keep(std::array{run.sequence, run.from, run.to, limit});
      seek.helper = helpers::seek_run;
    } else if (next.kind == Pattern::Kind::Free) {
      seek.operands = code_.keep(std::array{Operand::number(index_of(next.symbol)), limit});
      seek.helper = helpers::seek_symbol;
    }
    return seek.helper ? std::optional(seek) : std::nullopt;
  }

  // If the rest of the pattern starts with a variable that takes anything, and does not depend on the last loop, then
  // to fail at one cut of that loop is to fail at all later ones.
  [[nodiscard]] bool fails_for_good() const {
    const Pattern& first = parts_.front();
    if (!last_loop_ || !has_matched_ || pattern_.occurrences(first.variable) > 1 ||
        !holds_all_parts(code_.signature(), pattern_.symbol, first.sort) ||
        std::any_of(last_loop_->part + 1, &first, std::mem_fn(&Pattern::wide)) ||
        parts_.data() + parts_.size() != last_loop_->end)
      return false;
    for (std::size_t variable = 0; variable < last_loop_->open.size(); ++variable) {
      if (last_loop_->open[variable] && bindings_.variables[variable].bound &&
          std::ranges::any_of(parts_, [&](const Pattern& part) { return part.occurrences(variable) > 0; }))
        return false;
    }
    return true;
  }

  // Moves the first cut of a loop to the right, and its last to the left, as far as `MatchCompiler::seam` allows.
  void keep_to_seam(Operand first, Operand last) {
    const auto tighten = [&](Operand bound, std::int64_t from_seam, Opcode is_tight) {
      const Operand other = code_.offset(matcher_.seam->place, from_seam);
      const Label done = code_.label();
      code_.branch(is_tight, bound, other, done);
      code_.move(bound.index(), other);
      code_.place(done);
    };
    if (parts_.data() == pattern_.args.data()) tighten(last, least_length(parts_.first(1)) - 1, Opcode::JumpIfLess);
    const std::span<const Pattern> later = parts_.subspan(1);
    if (std::ranges::count_if(later, &Pattern::wide) == 1)
      tighten(first, 1 - least_length(later), Opcode::JumpUnlessLess);
  }

  // Loops over where the first part ends. As in CafeOBJ, it is empty last; but an extension is empty first.
  Operand choose_cut() {
    const Pattern& part = parts_.front();
    const bool empty_last = part.optional && !part.extension;
    const Operand cut = compute(Opcode::Add, from_, Operand::number(part.extension ? 0 : 1));
    const Operand limit =
        compute(Opcode::Subtract, to_, Operand::constant(Term::small(least_length(parts_.subspan(1)))));
    if (matcher_.seam && matcher_.seam->pattern == &pattern_) keep_to_seam(cut, limit);
    std::optional<Instruction> seek = seeker(parts_[1], limit);
    Label exhausted = fail_;
    if (fails_for_good()) {
      code_.out_of_line(exhausted = code_.label(), [&] {
        code_.branch(Opcode::JumpIfSame, *has_matched_, Operand::number(0), last_loop_->give_up);
        code_.jump(fail_);
      });
    }
    const Label test = code_.label();
    const Label chosen = code_.label();
    const Label give_up = code_.label();
    const Label beyond = empty_last ? code_.label() : exhausted;
    code_.place(test);
    if (seek) {
      seek->b = cut;
      seek->result = cut.index();
      code_.effect(*seek);
    } else if (std::ranges::count_if(parts_, [&](const Pattern& later) { return later.wide; }) > 2) {
      code_.effect({.helper = helpers::poll});
    }
    code_.branch(Opcode::JumpIfLess, limit, cut, beyond);
    code_.place(chosen);
    code_.out_of_line(fail_ = code_.label(), [&] {
      if (empty_last) code_.branch(Opcode::JumpIfSame, cut, from_, exhausted);
      code_.add({.opcode = Opcode::Add, .result = cut.index(), .a = cut, .b = Operand::number(1)});
      code_.jump(test);
      code_.place(give_up);
      if (!empty_last) return code_.jump(exhausted);
      code_.branch(Opcode::JumpIfSame, cut, from_, exhausted);
      code_.place(beyond);
      code_.move(cut.index(), from_);
      code_.jump(chosen);
    });
    last_loop_ = {give_up, &part, parts_.data() + parts_.size(), {}};
    for (const Bindings::Variable& variable : bindings_.variables) last_loop_->open.push_back(!variable.bound);
    return cut;
  }

  MatchCompiler& matcher_;
  CodeBuilder& code_;
  Bindings& bindings_;
  const Pattern& pattern_;
  Value subject_;
  std::span<const Pattern> parts_;  // Those that are left. They lie between `from_` and `to_`.
  Label fail_;
  Operand from_ = Operand::number(0);
  Operand to_;
  bool has_runs_ = false;
  std::optional<Operand> has_matched_;  // Whether the loops have come to an end of the pattern.
  std::optional<Loop> last_loop_;
};

Label MatchCompiler::match_sequence(const Pattern& pattern, Value subject, Label fail) {
  return SequenceCompiler(*this, pattern, subject, fail).compile();
}

}  // namespace doppio
