#include "rewrite/collection_rules.h"

#include "rewrite/helpers.h"

namespace doppio {
namespace {

bool is_bag(const Rule& rule) { return rule.lhs.kind == Pattern::Kind::Bag; }

// A collector that the condition looks at does not stand for just any rest.
bool takes_any_rest(CodeBuilder& code, const Rule& rule, const Pattern& part) {
  return is_collector(code, rule, part) && !occurs_in(rule.variables[part.variable], rule.axiom->condition);
}

void add_extensions(CodeBuilder& code, Rule& rule) {
  const auto suffices = [&](const Pattern& part) { return takes_any_rest(code, rule, part); };
  // The matches of `:m-and` are those of the whole term.
  if (std::ranges::any_of(rule.axiom->labels, [](Name label) { return label.view().starts_with(":m-"); })) return;
  if (is_bag(rule)) {
    if (std::ranges::none_of(rule.lhs.args, suffices)) extend(code, rule, End::Back);
    return;
  }
  const bool back = !suffices(rule.lhs.args.back());
  if (!suffices(rule.lhs.args.front())) extend(code, rule, End::Front);
  if (back) extend(code, rule, End::Back);
}

// In a bag, `X ; X = X` has a match with one element for X if it has any.
void narrow_repeated_variable(Rule& rule) {
  std::vector<Pattern>& parts = rule.lhs.args;
  if (!is_bag(rule) || rule.axiom->condition || parts.size() != 2 || !parts[0].is_variable() || parts[0] != parts[1] ||
      rule.rhs != rule.variables[parts[0].variable]) {
    return;
  }
  for (Pattern& part : parts) part.wide = part.optional = false;
  rule.looping.clear();
}

class JoinCompiler {
 public:
  JoinCompiler(CodeBuilder& code, SymbolId symbol, Operand swapped)
      : code_(code),
        symbol_(symbol),
        swapped_(swapped),
        left_{Operand::slot(0), code.argument_sort(symbol, 0, false)},
        right_{Operand::slot(1), left_.sort} {}

  void compile(Rule rule) {
    narrow_repeated_variable(rule);
    const Label next = code_.label();
    const bool has_identity = code_.terms().matches_identity(symbol_);
    const bool is_binary = rule.lhs.args.size() == 2 && std::ranges::any_of(rule.lhs.args, &Pattern::wide);
    if (is_binary) two_elements(rule, has_identity ? std::nullopt : std::optional(next));
    add_extensions(code_, rule);
    const std::span<const Pattern> parts = rule.lhs.args;
    const auto elements = static_cast<std::size_t>(std::ranges::count_if(parts, &Pattern::is_single_element));
    const auto is_rest = [&](const Pattern& part) {
      return part.extension || (takes_any_rest(code_, rule, part) && part.optional);
    };
    if (is_bag(rule) && elements + 1 == parts.size() && std::ranges::any_of(parts, [&](const Pattern& part) {
          return is_rest(part) || (is_binary && elements == 1 && takes_any_rest(code_, rule, part));
        })) {
      around_new_element(rule);
    } else if (!is_bag(rule) && elements >= 2 && elements + 2 == parts.size() && is_rest(parts.front()) &&
               is_rest(parts.back())) {
      across_seam(rule);
    } else {
      anywhere(rule);
    }
    code_.place(next);
  }

 private:
  void attempt(const Rule& rule, const MatchCompiler::Tasks& tasks) {
    const Label fail = code_.label();
    compile_attempt(
        code_, rule, {}, [&](MatchCompiler& matcher, Bindings&, Label none) { return matcher.match(tasks, none); },
        fail);
    code_.place(fail);
  }

  // When neither argument is a collection, the symbol is matched as if it were not associative.
  void two_elements(const Rule& rule, std::optional<Label> done) {
    if (std::ranges::any_of(rule.axiom->labels, [](Name label) { return label.view().starts_with(":m-"); })) return;
    const Label longer = code_.label();
    for (const Value& side : {left_, right_}) {
      const Label single = code_.label();
      code_.switch_on(Opcode::SwitchSymbol, side, {{static_cast<std::int64_t>(symbol_), longer}}, single);
      code_.place(single);
    }
    const std::vector<Pattern>& parts = rule.lhs.args;
    attempt(rule, {{parts.data(), left_}, {&parts[1], right_}});
    if (is_bag(rule)) attempt(rule, {{parts.data(), right_}, {&parts[1], left_}});
    if (done) code_.jump(*done);
    code_.place(longer);
  }

  [[nodiscard]] static Pattern with_parts(const Pattern& whole, std::span<const Pattern> parts) {
    Pattern pattern = whole;
    pattern.args.assign(parts.begin(), parts.end());
    return pattern;
  }

  void around_new_element(const Rule& rule) {
    const std::vector<Pattern>& parts = rule.lhs.args;
    for (auto seed = parts.begin(); seed != parts.end(); ++seed) {
      if (seed->wide || std::find(parts.begin(), seed, *seed) != seed) continue;
      Pattern others = rule.lhs;
      others.args.erase(others.args.begin() + (seed - parts.begin()));
      const Label fail = code_.label();
      compile_attempt(
          code_, rule, {},
          [&](MatchCompiler& matcher, Bindings&, Label none) {
            return matcher.match(others.args.size() == 1 ? others.args[0] : others, left_,
                                 matcher.match(*seed, right_, none));
          },
          fail);
      code_.place(fail);
    }
  }

  void across_seam(const Rule& rule) {
    const std::span<const Pattern> parts = rule.lhs.args;
    for (std::size_t cut = parts.size() - 2; cut >= 2; --cut) {
      const Pattern before = with_parts(rule.lhs, parts.first(cut));
      const Pattern after = with_parts(rule.lhs, parts.subspan(cut));
      attempt(rule, {{&before, left_}, {&after, right_}});
    }
  }

  void anywhere(const Rule& rule) {
    const int first_free = code_.free_slot();
    const Value whole{join_arguments(code_, symbol_, swapped_), left_.sort};
    const auto takes_rest = [&](const Pattern& part) { return part.extension || takes_any_rest(code_, rule, part); };
    const Label fail = code_.label();
    compile_attempt(
        code_, rule, {Role::Main, false},
        [&](MatchCompiler& matcher, Bindings& bindings, Label none) {
          // With fewer than two elements, a match may have been refused on one side only for being that short.
          if (!is_bag(rule) && takes_rest(rule.lhs.args.front()) && takes_rest(rule.lhs.args.back()) &&
              std::ranges::count(rule.lhs.args, false, &Pattern::optional) >= 2 && rule.looping.empty())
            matcher.seam = {&rule.lhs, count_elements(code_, symbol_, left_.at)};
          const Label next = matcher.match(rule.lhs, whole, none);
          // What is left after the extensions must still be an application of the symbol.
          SmallVector<Operand> rests;
          const bool may_collapse = std::ranges::count(rule.lhs.args, false, &Pattern::optional) < 2;
          for (const Pattern& part : rule.lhs.args) {
            if (may_collapse && part.extension) rests.push_back(bindings.read(code_, part.variable).at);
          }
          if (!rests.empty())
            code_.effect({.symbol = symbol_,
                          .a = whole.at,
                          .operands = code_.keep(as_span(rests)),
                          .helper = helpers::leaves_two},
                         next);
          return next;
        },
        fail);
    code_.place(fail);
    code_.release(first_free);
  }

  CodeBuilder& code_;
  SymbolId symbol_;
  Operand swapped_;
  Value left_;
  Value right_;
};

}  // namespace

Operand join_arguments(CodeBuilder& code, SymbolId symbol, Operand swapped) {
  const Label as_written = code.label();
  const Label done = code.label();
  const int result = code.reserve();
  const auto join = [&](int first, int second) {
    code.effect({.symbol = symbol,
                 .result = result,
                 .a = Operand::slot(first),
                 .b = Operand::slot(second),
                 .helper = helpers::join});
  };
  code.branch(Opcode::JumpIfSame, swapped, Operand::number(0), as_written);
  join(1, 0);
  code.jump(done);
  code.place(as_written);
  join(0, 1);
  code.place(done);
  return Operand::slot(result);
}

void compile_join_rule(CodeBuilder& code, Rule rule, Operand swapped) {
  const SymbolId symbol = rule.lhs.symbol;
  JoinCompiler(code, symbol, swapped).compile(std::move(rule));
}

void compile_whole_rule(CodeBuilder& code, Rule rule, const Value& whole, Role role) {
  if (rule.lhs.kind == Pattern::Kind::Bag || rule.lhs.kind == Pattern::Kind::Sequence) add_extensions(code, rule);
  const Label fail = code.label();
  compile_attempt(
      code, rule, {role},
      [&](MatchCompiler& matcher, Bindings&, Label none) { return matcher.match(rule.lhs, whole, none); }, fail);
  code.place(fail);
}

}  // namespace doppio
