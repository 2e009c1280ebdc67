#include "report/score_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "logic/reading.h"
#include "prove/score.h"
#include "report/condition_text.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"
#include "solve/inference.h"

namespace doppio {
namespace {

// A string literal may hold a line break, which must not end the comment.
std::string comment(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return fmt::format("-- {}\n", text);
}

class ScoreWriter {
 public:
  ScoreWriter(const Verification& proof, Engine& engine, std::string name)
      : proof_(proof),
        module_(*proof.module),
        solver_(proof.module, engine),
        printer_(module_),
        name_(std::move(name)) {}

  std::string write() {
    if (proof_.steps.empty()) return comment("ASSUMED, and proved by other means: " + proof_.claim);
    text_ = comment(proof_.claim);
    for (const SideCondition& proviso : proof_.theorem->provisos())
      text_ += comment("Provided that " + describe_proviso(proviso));
    for (const std::string& assumed : describe_assumed(proof_)) text_ += comment("ASSUMED: " + assumed);
    write_module();
    for (std::size_t index = 0; index < proof_.lemmas.size(); ++index) {
      const InductiveLemma& lemma = proof_.lemmas[index];
      text_ += "\n" +
               comment(fmt::format("Lemma, {}: {}", describe_method(printer_, lemma), printer_.formula(lemma.formula)));
      for (const ProvedStep& step : lemma.steps) write_step(step, "the lemma for " + step.title, index);
    }
    for (const ProvedStep& step : proof_.steps) write_step(step, step.title, proof_.lemmas.size());
    return std::move(text_);
  }

 private:
  // The module is written flat, but for the sorts whose values are listed. Those stay tight, for cases and inductions.
  enum class Tier { Elements, Data, Rest };

  Tier tier_of(const Sort* sort) {
    return solver_.reading().values().is_closed(module_.signature().sorts().id(sort)) ? Tier::Data : Tier::Elements;
  }

  Tier tier_of(const Operator* op) {
    const bool is_data = op->builtin() == Builtin::None && tier_of(op->result) == Tier::Data &&
                         solver_.reading().vocabulary().is_constructor(module_.signature().symbol_of(op));
    return is_data ? Tier::Data : Tier::Rest;
  }

  std::string declarations(Tier tier) {
    const Printer printer(module_);
    std::string text;
    std::vector<const Operator*> operators;
    for (const Module* part : module_.closure()) {
      if (is_library(part)) {
        if (tier == Tier::Elements && !is_one_of(part->name.view(), {"TRUTH-VALUE", "TRUTH", "EQL", "BOOL", "RWL"}))
          text += fmt::format("  pr({})\n", part->name.view());
        continue;
      }
      for (const auto& op : part->own_operators()) {
        if (tier_of(op.get()) == tier) operators.push_back(op.get());
      }
      for (const auto& sort : part->own_sorts()) {
        if (tier_of(sort.get()) == tier)
          text += fmt::format("  {0}[{1}]{0}\n", sort->hidden ? "*" : "", printer.sort(sort.get()));
      }
      for (const Subsort& order : part->own_subsorts()) {
        if (std::max(tier_of(order.lower), tier_of(order.upper)) != tier) continue;
        text += fmt::format("  {0}[{1} < {2}]{0}\n", order.lower->hidden ? "*" : "", printer.sort(order.lower),
                            printer.sort(order.upper));
      }
    }
    std::stable_partition(operators.begin(), operators.end(), [](const Operator* op) { return op->arity() == 0; });
    for (const Operator* op : operators) text += fmt::format("  {} .\n", printer.declaration(*op));
    return text;
  }

  void write_module() {
    std::vector<Axiom> equations = score_equations(solver_, proof_);
    const auto is_about_data = [&](const Axiom& equation) {
      const auto is_other = [&](const Expr& part) {
        return part.is_application() && part.op()->builtin() == Builtin::None && tier_of(part.op()) != Tier::Data;
      };
      return tier_of(equation.lhs.op()) == Tier::Data && std::ranges::none_of(equations, [&](const Axiom& other) {
               return other.lhs.is_application() && other.lhs.op()->name == equation.lhs.op()->name &&
                      (any_subterm(other.lhs, is_other) || any_subterm(other.rhs, is_other) ||
                       any_subterm(other.condition, is_other));
             });
    };
    std::string data = declarations(Tier::Data);
    std::string rest = declarations(Tier::Rest);
    for (const Axiom& equation : equations)
      (equation.lhs.is_application() && is_about_data(equation) ? data : rest) +=
          fmt::format("  {} .\n", printer_.axiom(equation));
    text_ += fmt::format("mod* {0}-ELEMENTS {{\n{1}}}\nmod! {0}-DATA {{\n  pr({0}-ELEMENTS)\n{2}}}\n", name_,
                         declarations(Tier::Elements), data);
    text_ += fmt::format("mod* {0} {{\n  pr({0}-DATA)\n{1}", name_, rest);
    for (std::size_t index = 0; index < proof_.lemmas.size(); ++index) write_lemma(index);
    // No reduction applies them. They say what the blocks are the steps of.
    for (const Axiom* rule : logic::rules_of(module_)) {
      Axiom plain = *rule;
      plain.labels.resize(std::min<std::size_t>(plain.labels.size(), 1));
      if (!plain.labels.empty() && plain.labels[0].view().starts_with(':')) plain.labels.clear();
      if (!plain.from_prelude) text_ += fmt::format("  {} .\n", printer_.axiom(plain));
    }
    text_ += "}\n";
  }

  // A lemma is a predicate, so that a reader, and `check`, can tell which of several alike ones a block uses.
  [[nodiscard]] std::string lemma_name(std::size_t index) const { return fmt::format("{}-lemma-{}", name_, index + 1); }

  // As the premises have it: rewriting does not know that `=` between truth values is `iff`.
  Expr as_read(const Expr& formula) {
    logic::TermPool& terms = solver_.reading().terms();
    return terms.to_expr(terms.intern(formula, logic::Shape::Unknown));
  }

  void write_lemma(std::size_t index) {
    const Expr& formula = proof_.lemmas[index].formula;
    std::vector<std::string> sorts;
    std::vector<std::string> parameters;
    for (const Expr& variable : variables_of(formula)) {
      sorts.push_back(Printer(module_).sort(variable.sort()));
      parameters.push_back(fmt::format("{}:{}", variable.name().view(), sorts.back()));
    }
    text_ += fmt::format("  op {0} : {1} -> Bool .\n  eq {0}({2}) = ({3}) .\n", lemma_name(index),
                         fmt::join(sorts, " "), fmt::join(parameters, ", "), printer_.formula(as_read(formula)));
  }

  // As a call of the first of the lemmas `from` to `to` of which it is an instance; otherwise written out.
  std::string as_lemma(const Expr& formula, std::size_t from, std::size_t to) {
    logic::TermPool& terms = solver_.reading().terms();
    const logic::Id instance = terms.intern(formula, logic::Shape::Unknown);
    for (std::size_t index = from; index <= to && index < proof_.lemmas.size(); ++index) {
      const Expr& general = proof_.lemmas[index].formula;
      logic::Replacements values;
      if (!solve::match(solver_.reading().values(), terms.intern(general, logic::Shape::Variable), instance, values))
        continue;
      std::vector<std::string> arguments;
      for (const Expr& variable : variables_of(general)) {
        arguments.push_back(
            printer_.operand(terms.to_expr(replacement_for(values, terms.leaf(logic::Shape::Variable, variable)))));
      }
      return fmt::format("{}({})", lemma_name(index), fmt::join(arguments, ", "));
    }
    return printer_.operand(formula);
  }

  void write_equations(const Case& equations) {
    for (const Assumption& equation : equations) {
      text_ += fmt::format("  eq {} = {} .\n", printer_.operand(equation.left), printer_.operand(equation.right));
    }
  }

  void write_constants(const ScoreBlock& block, const Expr& goal) {
    Exprs constants = variables_of(goal);
    for (const Expr& premise : block.premises) collect_variables(premise, constants);
    collect_variables(block.by_arithmetic, constants);
    for (const Case* equations : {&block.equations, &block.by_freeness}) {
      for (const Assumption& equation : *equations) {
        collect_variables(equation.left, constants);
        collect_variables(equation.right, constants);
      }
    }
    for (const Expr& constant : constants) {
      text_ += fmt::format("  op {} : -> {} .\n", constant.name().view(), Printer(module_).sort(constant.sort()));
    }
  }

  // It is a step of that lemma, or else of the claim if there are no more.
  void write_step(const ProvedStep& step, const std::string& title, std::size_t lemma) {
    for (const ScoreBlock& block : score_blocks(solver_, step)) {
      text_ +=
          "\n" +
          comment(block.path.empty() ? title : fmt::format("{}, where {}", title, describe_case(module_, block.path)));
      text_ += fmt::format("open {} .\n", name_);
      write_constants(block, step.goal);
      write_equations(block.equations);
      if (!block.by_freeness.empty()) text_ += "  -- The constructors of a tight module are free.\n";
      write_equations(block.by_freeness);
      std::string claim;
      if (block.by_arithmetic) {
        text_ += "  -- ASSUMED: the first premise is a fact of arithmetic, which Z3 has shown.\n";
        claim = printer_.operand(block.by_arithmetic) + "\n    implies ";
      }
      for (const Expr& premise : block.premises) claim += as_lemma(premise, 0, lemma) + " implies ";
      text_ += fmt::format("  red {}{} .\nclose\n", claim, as_lemma(as_read(step.goal), lemma, lemma));
    }
  }

  const Verification& proof_;
  const Module& module_;
  Solver solver_;
  ProofPrinter printer_;
  std::string name_;
  std::string text_;
};

void add_in_order(const Verification& proof, std::vector<const Verification*>& order) {
  if (contains(order, &proof)) return;
  for (const auto& earlier : proof.earlier) add_in_order(*earlier, order);
  order.push_back(&proof);
}

}  // namespace

std::string score_text(const Verification& proof, Engine& engine) {
  std::vector<const Verification*> order;
  add_in_order(proof, order);
  std::string text = "-- A proof score written by doppio. Every reduction gives true.\n";
  for (std::size_t i = 0; i < order.size(); ++i) {
    text += "\n" + ScoreWriter(*order[i], engine, fmt::format("PROOF-{}", i + 1)).write();
  }
  return text;
}

}  // namespace doppio
