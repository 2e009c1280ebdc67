#include "prove/audit/survey.h"

#include <fmt/format.h>

#include "logic/unifier.h"
#include "prove/audit/formula.h"

namespace doppio::audit {
namespace {

std::string spelling_of(const Module& part, const Contribution& contribution) {
  std::string text;
  for (const auto& sort : part.own_sorts()) text += fmt::format("[{} {}]", sort->name.view(), sort->hidden);
  for (const Subsort& order : part.own_subsorts())
    text += fmt::format("[{}<{}]", order.lower->name.view(), order.upper->name.view());
  for (const Operator* op : contribution.operators) {
    const Attributes& laws = op->attributes;
    text += fmt::format("{}{:d}{:d}{:d}{:d}{}:", op->name.view(), laws.constr, laws.assoc, laws.comm, laws.idem,
                        op->identity ? audit::spelling_of(op->identity) : "");
    for (const int position : laws.strategy.value_or(std::vector<int>())) text += fmt::format("{},", position);
    for (const Sort* sort : op->arguments) text += sort->name.str() + ' ';
    text += op->result->name.str() + ';';
  }
  for (const Axiom* axiom : contribution.axioms) text += audit::spelling_of(*axiom);
  return text.empty() ? text : fmt::format("{}{{{}}}", index_of(part.denotation), text);
}

class Divider {
 public:
  Divider(const Module& whole, Survey& survey) : whole_(whole), survey_(survey) {}

  void run() {
    for (const Module* part : survey_.parts) {
      for (const auto& op : part->own_operators()) owners_.emplace(op.get(), part);
      for (const auto& sort : part->own_sorts()) sort_owners_.emplace(sort.get(), part);
      for (const auto& axiom : part->own_axioms()) {
        if (axiom->lhs.is_application()) ++counts_[axiom->lhs.op()->name];
        for (const Expr* side : {&axiom->lhs, &axiom->rhs, &axiom->condition}) note(*side, mentioned_);
      }
    }
    for (const Module* part : survey_.parts) divide(*part);
    for (const Module* part : survey_.parts) {
      Contribution& kept = survey_.contributions[part];
      for (const auto& op : part->own_operators()) {
        if (is_arbitrary(op.get())) {
          survey_.scaffolding.constants.insert(op.get());
        } else if (is_scaffolding(op.get())) {
          survey_.scaffolding.abbreviations.emplace(op.get(), survey_.abbreviations.at(op.get()));
        } else {
          kept.operators.push_back(op.get());
        }
      }
      for (const auto& axiom : part->own_axioms()) {
        if (!assumed_.contains(axiom.get()) && !survey_.scaffolding.abbreviations.contains(axiom->lhs.op()))
          kept.axioms.push_back(axiom.get());
      }
    }
  }

 private:
  static void note(const Expr& term, HashSet<const Operator*>& found) {
    any_subterm(term, [&](const Expr& part) { return part.is_application() && (found.insert(part.op()), false); });
  }

  [[nodiscard]] const Module* owner(const Operator* op) const {
    return owners_.contains(op) ? owners_.at(op) : nullptr;
  }

  // A constant that is no value of its own.
  [[nodiscard]] bool may_be_arbitrary(const Operator* op) const {
    const Module* home = owner(op);
    if (!home || op->arity() > 0 || op->attributes.constr || home->is_parameter || op->result->proper ||
        survey_.abbreviations.contains(op))
      return false;
    if (sort_owners_.contains(op->result) && sort_owners_.at(op->result) == home)
      return home->denotation == Denotation::Loose && !mentioned_.contains(op);
    return home->denotation != Denotation::Tight || !op->result->tight || op->result->role != SortRole::None;
  }
  [[nodiscard]] bool is_arbitrary(const Operator* op) const { return may_be_arbitrary(op) && !firm_.contains(op); }

  // An abbreviation of a search, or of a term with an arbitrary constant, or a named state among such states.
  bool is_scaffolding(const Operator* op) {
    if (!survey_.abbreviations.contains(op) || firm_.contains(op)) return false;
    if (const auto [known, is_new] = is_scaffolding_.try_emplace(op, false); !is_new) return known->second;
    const bool found = any_subterm(survey_.abbreviations.at(op)->rhs, [&](const Expr& part) {
      return part.is_application() &&
             (part.op()->builtin() == Builtin::Search || is_arbitrary(part.op()) || is_scaffolding(part.op()));
    });
    const auto is_like_it = [&](const auto& other) {
      return other->arity() == 0 && other->result == op->result && survey_.abbreviations.contains(other.get()) &&
             any_subterm(survey_.abbreviations.at(other.get())->rhs,
                         [&](const Expr& part) { return part.is_application() && is_arbitrary(part.op()); });
    };
    return is_scaffolding_[op] =
               found || (op->arity() == 0 && std::ranges::any_of(owner(op)->own_operators(), is_like_it));
  }

  // The specification needs all that the term mentions.
  void make_firm(const Expr& term) {
    any_subterm(term, [&](const Expr& part) {
      if (part.is_application() && firm_.insert(part.op()).second && survey_.abbreviations.contains(part.op()))
        make_firm(survey_.abbreviations.at(part.op())->rhs);
      return false;
    });
  }

  void divide(const Module& part) {
    for (const auto& op : part.own_operators()) make_firm(op->identity);
    std::vector<const Axiom*> others;
    for (const auto& axiom : part.own_axioms()) {
      const Operator* head = axiom->lhs.op();

      if (abbreviates(*axiom) && owner(head) == &part && is_only_definition(*axiom)) {
        survey_.abbreviations.emplace(head, axiom.get());
      } else {
        others.push_back(axiom.get());
      }
    }
    const auto keep = [&](const Axiom* axiom) {
      for (const Expr* side : {&axiom->lhs, &axiom->rhs, &axiom->condition}) make_firm(*side);
    };
    for (const Axiom* axiom : others) {
      if (!is_about_imports(part, *axiom)) keep(axiom);
    }
    for (const Axiom* axiom : others) {
      if (is_about_imports(part, *axiom) && is_assumption(part, *axiom)) {
        assumed_.insert(axiom);
        survey_.scaffolding.assumptions.push_back(axiom);
      } else {
        keep(axiom);
      }
    }
    for (const auto& axiom : part.own_axioms()) {
      if (!assumed_.contains(axiom.get()) && !axiom->is_transition() && axiom->lhs.is_application())
        left_sides_[axiom->lhs.op()->name].push_back(axiom->lhs);
    }
  }

  // Importers may go on to assume something about it.
  [[nodiscard]] bool is_only_definition(const Axiom& axiom) const {
    return counts_.at(axiom.lhs.op()->name) == 1 ||
           std::ranges::count_if(owner(axiom.lhs.op())->own_axioms(), [&](const auto& other) {
             return other->lhs.is_application() && other->lhs.op()->name == axiom.lhs.op()->name;
           }) == 1;
  }

  // Whether its left side has nothing that the module itself declares, but for constants that may be arbitrary.
  [[nodiscard]] bool is_about_imports(const Module& part, const Axiom& axiom) const {
    const auto is_own = [&](const Expr& term) {
      if (term.is_variable()) return sort_owners_.contains(term.sort()) && sort_owners_.at(term.sort()) == &part;
      return term.is_application() && owner(term.op()) == &part && !may_be_arbitrary(term.op()) &&
             (term.is(axiom.lhs) || !survey_.abbreviations.contains(term.op()));
    };
    return !axiom.is_transition() && !part.is_parameter && axiom.lhs.is_application() &&
           !any_subterm(axiom.lhs, is_own);
  }

  [[nodiscard]] bool is_defined(const Expr& term) const {
    if (!term.is_application() || term.op()->attributes.constr || is_equality(term)) return false;
    const auto is_its = [&](const Expr& side) {
      return whole_.signature().symbol_of(side) == whole_.signature().symbol_of(term);
    };
    return survey_.abbreviations.contains(term.op()) ||
           (left_sides_.contains(term.op()->name) && std::ranges::any_of(left_sides_.at(term.op()->name), is_its));
  }

  bool is_assumption(const Module& part, const Axiom& axiom) {
    const Expr& side = axiom.lhs;
    const bool calls = any_subterm(side, [&](const Expr& term) { return is_defined(term); });
    // A loose module may well say something of its constants and of operators that have no definition.
    if (any_subterm(side, [&](const Expr& term) { return term.is_application() && is_arbitrary(term.op()); }))
      return calls || is_equality(side) || part.denotation != Denotation::Loose;
    // Nor does an importer make different values of a tight sort equal.
    if (!calls) {
      return is_equality(side) && has_builtin_head(axiom.rhs, Builtin::True) && !axiom.condition &&
             side.arg(0) != side.arg(1) && sort_of(side.arg(0))->tight;
    }
    // A constructor that equations rewrite, such as an action, is in the patterns of earlier equations too.
    const auto is_call = [&](const Expr& term) { return !term.is(side) && is_defined(term) && !is_in_pattern(term); };
    if (any_subterm(side, is_call)) return true;
    if (!is_defined(side)) return false;
    if (survey_.abbreviations.contains(side.op())) return true;
    const Exprs& earlier = left_sides_.at(side.op()->name);
    return !takes_new_case(side, earlier) &&
           std::ranges::any_of(earlier, [&](const Expr& other) { return may_overlap(side, other); });
  }

  [[nodiscard]] const Sort* sort_of(const Expr& term) const {
    return whole_.signature().sorts().sort(whole_.signature().sort_of(term));
  }

  [[nodiscard]] bool is_in_pattern(const Expr& call) const {
    return std::ranges::any_of(left_sides_, [&](const auto& entry) {
      return std::ranges::any_of(entry.second, [&](const Expr& side) {
        return side.op() != call.op() && !side.op()->attributes.constr && !is_equality(side) &&
               side.op()->result != call.op()->result &&
               std::ranges::find(side.args(), call.op(), &Expr::op) != side.args().end();
      });
    });
  }

  // Whether, at an argument on which the earlier equations go by constructor, `side` has one that none of them has.
  bool takes_new_case(const Expr& side, const Exprs& earlier) {
    for (std::size_t i = 0; i < side.args().size(); ++i) {
      const auto is_built = [&](const Expr& other) { return i < other.args().size() && other.arg(i).is_application(); };
      const auto has_it = [&](const Expr& other) { return is_built(other) && may_overlap(other.arg(i), side.arg(i)); };
      if (is_built(side) && std::ranges::any_of(earlier, is_built) && std::ranges::none_of(earlier, has_it))
        return true;
    }
    return false;
  }

  // Where the unifier cannot tell, they may.
  bool may_overlap(const Expr& a, const Expr& b) {
    const Signature& signature = whole_.signature();
    if (!signature.builtin_operator(Builtin::Implies)) return true;
    if (!signature.sorts().same_kind(signature.sort_of(a), signature.sort_of(b))) return false;
    if (!terms_) terms_.emplace(signature, std::vector<SortId>());
    const Expr apart = replace_subterms(b, [](const Expr& part) {
      return part.is_variable() ? Expr::variable(Name(part.name().str() + "#"), part.sort()) : Expr();
    });
    try {
      const logic::Unifiers unifiers = logic::unify(*terms_, terms_->intern(a, logic::Shape::Variable),
                                                    terms_->intern(apart, logic::Shape::Variable));
      return !unifiers.all.empty() || !unifiers.is_complete;
    } catch (const logic::GiveUp&) {
      return true;
    }
  }

  const Module& whole_;
  Survey& survey_;
  HashMap<const Operator*, const Module*> owners_;
  HashMap<const Sort*, const Module*> sort_owners_;
  HashMap<Name, std::size_t> counts_;  // Of the equations of each operator.
  HashMap<Name, Exprs> left_sides_;    // Of the modules so far.
  HashSet<const Operator*> mentioned_;
  HashSet<const Operator*> firm_;
  HashSet<const Axiom*> assumed_;
  HashMap<const Operator*, bool> is_scaffolding_;
  std::optional<logic::TermPool> terms_;
};

}  // namespace

std::string spelling_of(const Module& module) {
  std::string text;
  for (const Module* part : module.closure()) {
    Contribution all;
    for (const auto& op : part->own_operators()) all.operators.push_back(op.get());
    for (const auto& axiom : part->own_axioms()) all.axioms.push_back(axiom.get());
    text += part->from_prelude ? part->title + ';' : spelling_of(*part, all);
  }
  return text;
}

bool Setting::adds_to_specification() const {
  return block && (!own.operators.empty() || !own.axioms.empty() || !block->own_sorts().empty() ||
                   !block->own_subsorts().empty());
}

std::string Setting::key() const {
  return std::to_string(survey->number) + (adds_to_specification() ? spelling_of(*block, own) : "");
}

const Survey& Surveyor::survey(const ModulePtr& module) {
  std::vector<ModulePtr> roots{module->base() ? module->base() : module};
  for (const Import& import : module->base() ? module->imports() : std::span<const Import>())
    roots.push_back(import.module);
  std::vector<std::uint64_t> revisions;
  for (const ModulePtr& root : roots) revisions.push_back(root->revision());
  const auto [place, is_new] = surveys_.try_emplace(revisions);
  Survey& survey = place->second;
  if (!is_new) return survey;
  survey.roots = roots;
  const Module& whole = roots.size() == 1 ? *roots[0] : *module;
  std::string text;
  for (const Module* part : whole.closure()) {
    if (part->from_prelude) text += part->title + ';';
    if (!part->from_prelude && !part->base()) survey.parts.push_back(part);
  }
  Divider(whole, survey).run();
  for (const Module* part : survey.parts) {
    text += spelling_of(*part, survey.contributions.at(part));
    survey.size += survey.contributions.at(part).operators.size() + survey.contributions.at(part).axioms.size();
  }
  survey.number = numbers_.try_emplace(text, numbers_.size()).first->second;
  return survey;
}

Setting Surveyor::setting(const ModulePtr& module, std::span<const Axiom* const> block_axioms) {
  Setting setting{&survey(module), module->base() ? module.get() : nullptr};
  if (!setting.block) return setting;
  Scaffolding& scaffolding = setting.scaffolding;
  const auto is_own_function = [](const Expr& side) {
    return side.is_application() && side.op()->scratch && (!side.args().empty() || side.op()->attributes.constr);
  };
  for (const Axiom* axiom : block_axioms) {
    const Expr& side = axiom->lhs;
    const auto has_its_head = [&](const Axiom* other) { return other->lhs.op() == side.op(); };
    const bool names_formula = side.is_application() && side.op()->scratch &&
                               side.op()->result->role == SortRole::Bool && !axiom->rhs.args().empty();
    if ((is_own_function(side) || names_formula) && abbreviates(*axiom) &&
        std::ranges::count_if(block_axioms, has_its_head) == 1)
      scaffolding.abbreviations.emplace(side.op(), axiom);
  }
  for (const auto& op : module->own_operators()) {
    if (scaffolding.abbreviations.contains(op.get())) continue;
    if (op->arity() == 0 && !op->attributes.constr) {
      scaffolding.constants.insert(op.get());
    } else {
      setting.own.operators.push_back(op.get());
    }
  }
  const auto is_scaffolding = [&](const Expr& part) {
    const auto has_it = [&](const Scaffolding& known) {
      return known.constants.contains(part.op()) || known.abbreviations.contains(part.op());
    };
    return part.is_backquoted() ||
           (part.is_application() && (has_it(scaffolding) || has_it(setting.survey->scaffolding)));
  };
  for (const Axiom* axiom : block_axioms) {
    if (scaffolding.abbreviations.contains(axiom->lhs.op())) continue;
    const bool is_general = !any_subterm(axiom->lhs, is_scaffolding) && !any_subterm(axiom->rhs, is_scaffolding) &&
                            !any_subterm(axiom->condition, is_scaffolding);
    // Declaring an operator again does not make it the block's own.
    const auto is_new = [&] {
      const Signature& signature = module->signature();
      return signature.symbol(signature.symbol_of(axiom->lhs)).op->scratch;
    };
    if (is_general && (axiom->is_transition() || (is_own_function(axiom->lhs) && is_new()))) {
      setting.own.axioms.push_back(axiom);
    } else if (!axiom->is_transition()) {
      scaffolding.assumptions.push_back(axiom);
    }
  }
  return setting;
}

}  // namespace doppio::audit
