#include "prove/audit/choices.h"

#include <fmt/format.h>

#include "prove/audit/formula.h"

namespace doppio::audit {
namespace {

using namespace logic;

bool is_marked(Name name) { return name.view().size() > 1 && name.view().starts_with('?'); }

bool is_marked_constant(const Expr& term, const Setting& setting) {
  return term.is_application() && is_marked(term.op()->name) &&
         (setting.scaffolding.constants.contains(term.op()) ||
          setting.survey->scaffolding.constants.contains(term.op()));
}

// A premise may be given such a constant for an ordinary argument too, so there the definition has to agree.
void find_existentials(const Expr& formula, const Setting& setting, bool is_concluded,
                       FunctionRef<void(const Operator*, std::size_t, Name)> visit) {
  if (!formula.is_application()) return;
  const bool is_implication = has_builtin_head(formula, Builtin::Implies);
  const auto definition = setting.survey->abbreviations.find(formula.op());
  for (std::size_t i = 0; i < formula.args().size(); ++i) {
    if (is_implication || has_builtin_head(formula, Builtin::And)) {
      find_existentials(formula.arg(i), setting, is_concluded && !(is_implication && i == 0), visit);
    } else if (definition != setting.survey->abbreviations.end() && is_marked_constant(formula.arg(i), setting) &&
               (is_concluded || is_marked(definition->second->lhs.arg(i).name()))) {
      visit(formula.op(), i, formula.arg(i).op()->name);
    }
  }
}

}  // namespace

void declare_choices(Stage& stage, std::span<const SetPassage> passages) {
  std::vector<const Operator*> predicates;
  HashMap<const Operator*, std::map<std::size_t, Name>> names;
  for (const SetPassage& each : passages) {
    find_existentials(each.passage->term, each.setting, true, [&](const Operator* op, std::size_t position, Name name) {
      const Operator* own = stage.adopt(op);
      if (!own) return;
      add_unique(predicates, own);
      names[own].emplace(position, name);
    });
  }
  std::size_t count = 0;
  for (const Operator* predicate : predicates) {
    // The axiom of choice ranges over all that the predicate takes, and so must its functions.
    const Signature& ranked = stage.module()->signature();
    if (ranked.symbol(ranked.symbol_of(predicate)).ranks.size() > 1) continue;
    Operator function;
    for (std::size_t i = 0; i < predicate->arity(); ++i) {
      if (!names[predicate].contains(i)) function.arguments.push_back(predicate->arguments[i]);
    }
    for (const auto& [position, name] : names[predicate]) {
      // No token has a space, so no module can speak of it.
      function.set_form({Name(fmt::format("{}# {}", name.view(), count++))});
      function.result = predicate->arguments[position];
      function.span = predicate->span;
      stage.add_choice(predicate, position, function);
    }
  }
}

Choices::Choices(const Stage& stage, const Reading& reading) : terms_(reading.terms()), shapes_(reading) {
  for (const Stage::Choice& choice : stage.choices()) {
    const SymbolId symbol = terms_.signature().symbol_of(choice.function);
    functions_[terms_.signature().symbol_of(choice.predicate)].push_back({choice.position, symbol});
    symbols_.insert(symbol);
  }
}

Id Choices::hidden(Id term) const {
  if (symbols_.empty()) return term;
  std::vector<Id> calls;
  terms_.collect(
      term, [&](Id part) { return terms_[part].shape == Shape::Application && symbols_.contains(terms_[part].symbol); },
      calls);
  Replacements names;
  for (const Id call : calls) {
    const Shape shape = terms_[call].has_variables ? Shape::Variable : Shape::Unknown;
    const Rank& rank = terms_.head(call).top();
    names.push_back(
        {call, terms_.leaf(shape, fmt::format("{} {}", rank.op->name.view(), index_of(call)), rank.result)});
  }
  return names.empty() ? term : terms_.replace(term, names);
}

Id Choices::chosen(Id call) const {
  const auto found = terms_[call].shape == Shape::Application ? functions_.find(terms_[call].symbol) : functions_.end();
  if (found == functions_.end()) return Id::None;
  Ids args = terms_[call].args;
  Ids universal;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (std::ranges::count(found->second, i, &Function::position) == 0) universal.push_back(args[i]);
  }
  for (const Function& function : found->second) args[function.position] = terms_.apply(function.symbol, universal);
  return terms_.with_args(call, std::move(args));
}

Id Choices::with_witnesses(Id call, Id example) const {
  Ids args = terms_[call].args;
  for (const Function& function : functions_.at(terms_[call].symbol))
    args[function.position] = terms_[example].args[function.position];
  return terms_.with_args(call, std::move(args));
}

Id Choices::axiom(Id call) const {
  Ids args;
  for (const SortId sort : terms_.head(call).top().arguments)
    args.push_back(terms_.leaf(Shape::Variable, fmt::format("X## {}", args.size()), sort));
  const Id general = terms_.with_args(call, std::move(args));
  return terms_.implies(general, chosen(general));
}

// A constant names one witness. The induction hypothesis has the first right to it.
Replacements Choices::named_by_premises(const Block& block) const {
  Ids premises = block.form.premises;
  std::stable_partition(premises.begin(), premises.end(),
                        [&](Id premise) { return terms_.has_head(premise, terms_[block.form.conclusion].symbol); });
  const Id whole = chosen(block.form.conclusion);
  Replacements values;
  for (const Id written : premises) {
    const Id premise = terms_.replace(written, values);
    const Id general = chosen(premise);
    for (std::size_t i = 0; general != Id::None && i < terms_[premise].args.size(); ++i) {
      const Replacement named{terms_[premise].args[i], terms_[general].args[i]};
      if (terms_[named.from].shape != Shape::Variable || terms_.occurs(named.from, named.to) ||
          terms_.occurs(named.from, whole == Id::None ? block.form.conclusion : whole))
        continue;
      for (Replacement& earlier : values) earlier.to = terms_.replace(earlier.to, {named});
      values.push_back(named);
    }
  }
  return values;
}

void Choices::put_into(Block& block, const Replacements& values) const {
  const auto change = [&](Id& term) { term = term == Id::None ? term : terms_.replace(term, values); };
  if (!values.empty()) {
    for (Id* part : {&block.formula, &block.form.conclusion, &block.written}) change(*part);
    std::ranges::for_each(block.form.premises, change);
    for (Given& given : block.givens) {
      for (Id* part : {&given.formula, &given.rule.left, &given.rule.right, &given.rule.condition}) change(*part);
    }
  }
}

void Choices::put_into(std::deque<Block>& blocks) const {
  if (functions_.empty()) return;
  const auto atom_of = [&](const Given& given) {
    return terms_[given.formula].shape == Shape::Not ? terms_[given.formula].args[0] : given.formula;
  };
  // A case may speak of a witness that only the block for the opposite case has a premise for.
  HashMap<std::pair<Id, Id>, Replacements> by_atom;
  std::vector<Replacements> named;
  for (const Block& block : blocks) {
    const Replacements& values = named.emplace_back(named_by_premises(block));
    for (std::size_t i = 0; i < block.givens.size() && !values.empty(); ++i) {
      const Id atom = atom_of(block.givens[i]);
      for (const Replacement& value : values) {
        if (!terms_.occurs(value.from, atom)) continue;
        Replacements& known = by_atom[{block.written, atom}];
        if (replacement_for(known, value.from) == Id::None) known.push_back(value);
      }
    }
  }
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    Block& block = blocks[index];
    Replacements borrowed;
    for (const Given& given : block.givens) {
      const auto known = by_atom.find({block.written, atom_of(given)});
      if (known != by_atom.end()) borrowed.insert(borrowed.end(), known->second.begin(), known->second.end());
    }
    put_into(block, named[index]);
    put_into(block, borrowed);
    if (chosen(block.form.conclusion) == Id::None) continue;
    block.witnessed = std::exchange(block.form.conclusion, chosen(block.form.conclusion));
    block.written = chosen(block.written);
    block.formula = shapes_.joined(block.form);
  }
}

}  // namespace doppio::audit
