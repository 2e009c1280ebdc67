#include "prove/inference/definitions.h"

#include <fmt/format.h>

namespace doppio::solve::infer {
namespace {

// `shared`, or else all of `endings`.
struct Sentence {
  const Scope* scope;
  Ids shared;
  Ids endings{};
};

Ids literals_of(const TermPool& terms, Id clause) {
  return clause == Id::False ? Ids() : terms[clause].shape == Shape::Or ? terms[clause].args : Ids{clause};
}

// An index that a premise gives a value need not be quantified.
Id without_named_indices(TermPool& terms, const Lemma& lemma) {
  Id clause = lemma.formula;
  const auto is_total = [&](Id term) {
    return terms[term].is_ground() || terms[term].leaf || std::ranges::any_of(terms[term].args, [&](Id arg) {
             return terms[arg].leaf && !contains(lemma.scope->indices, arg);
           });
  };
  for (const Id index : lemma.scope->indices) {
    Ids literals = literals_of(terms, clause);
    for (auto literal = literals.begin(); literal != literals.end(); ++literal) {
      const Node& atom = terms[terms[*literal].shape == Shape::Not ? terms[*literal].args[0] : Id::True];
      if (atom.shape != Shape::Same || !contains(atom.args, index)) continue;
      const Id value = atom.args[atom.args[0] == index ? 1 : 0];
      if (terms.occurs(index, value) || !is_total(value) || !terms.sorts().leq(terms[value].sort, terms[index].sort))
        continue;
      literals.erase(literal);
      clause = terms.replace(terms.any(std::move(literals)), {{index, value}});
      break;
    }
  }
  return clause;
}

// Clauses that differ in one literal become one sentence.
std::vector<Sentence> sentences_of(TermPool& terms, const Lemmas& lemmas) {
  std::vector<Sentence> found;
  for (const Lemma* lemma : lemmas) {
    if (!lemma->scope) continue;
    const Ids literals = literals_of(terms, without_named_indices(terms, *lemma));
    const auto absorbs = [&](Sentence& sentence) {
      Ids own = literals;
      Ids theirs = sentence.shared;
      own.erase(std::remove_if(own.begin(), own.end(), [&](Id each) { return contains(sentence.shared, each); }),
                own.end());
      theirs.erase(std::remove_if(theirs.begin(), theirs.end(), [&](Id each) { return contains(literals, each); }),
                   theirs.end());
      if (sentence.scope->items != lemma->scope->items || own.size() != 1 || literals.size() < 2 ||
          theirs.size() != (sentence.endings.empty() ? 1 : 0))
        return false;
      if (!theirs.empty()) sentence.shared.erase(std::ranges::find(sentence.shared, theirs[0]));
      sentence.endings.insert(sentence.endings.end(), theirs.begin(), theirs.end());
      sentence.endings.push_back(own[0]);
      return true;
    };
    const auto is_same = [&](const Sentence& sentence) {
      return sentence.endings.empty() && sentence.shared == literals && sentence.scope->items == lemma->scope->items;
    };
    if (std::ranges::none_of(found, is_same) && std::none_of(found.begin(), found.end(), absorbs))
      found.push_back({lemma->scope, literals});
  }
  return found;
}

class Writer {
 public:
  Writer(const ModulePtr& module, TermPool& terms, Language& language)
      : terms_(terms), language_(language), result_{Module::open(module)} {
    state_ = language.state();
    if (terms[state_].leaf) state_ = terms.leaf(Shape::Variable, "S", terms[state_].sort);
  }

  Definitions write(const Lemmas& lemmas) {
    // The sentences about single members share one recursion, and so do those about pairs, if they read the same
    // components.
    std::map<std::tuple<Id, std::size_t, Ids>, Folds> folds;
    for (Sentence& sentence : sentences_of(terms_, lemmas)) {
      const auto is_premise = [&](Id literal) { return terms_[literal].shape == Shape::Not; };
      for (Id& ending : sentence.endings) ending = positive(ending);
      if (!sentence.endings.empty()) sentence.shared.push_back(terms_.all(sentence.endings));
      for (auto last = sentence.shared.rbegin();
           last != sentence.shared.rend() && std::ranges::all_of(sentence.shared, is_premise); ++last)
        *last = positive(*last);
      const Id formula = terms_.any(sentence.shared);
      const Scope& scope = *sentence.scope;
      Ids read;
      for (const Id variable : terms_.leaves(formula, Shape::Variable)) {
        if (scope.items.empty() ? !terms_.occurs(variable, language_.state())
                                : contains(language_.components(), variable))
          read.push_back(variable);
      }
      std::ranges::sort(read);
      if (scope.items.empty()) {
        add_predicate(read, expr(formula));
      } else {
        folds[{scope.multiset, scope.items.size(), read}][scope.items].push_back(formula);
      }
    }
    for (const auto& [key, parts] : folds) {
      const auto& [multiset, items, read] = key;
      add_predicate({}, items == 1 ? for_all_members(multiset, read, parts) : for_all_pairs(multiset, read, parts));
    }
    for (const Lemma* lemma : lemmas) {
      if (lemma->formula == Id::None)
        add_predicate({}, builtin(Builtin::Equals, {side(lemma->balance, 1), side(lemma->balance, -1)}));
    }
    result_.module->add_axioms(result_.equations);
    return std::move(result_);
  }

 private:
  using Folds = std::map<Ids, Ids>;  // The formulas for each tuple of items.

  Id positive(Id literal) {
    const Id atom = terms_.negate(literal);
    const Operator* at_most = terms_.signature().builtin_operator(Builtin::LessEqual);
    if (terms_.builtin(atom) != Builtin::Less || !at_most) return literal;
    return terms_.apply(terms_.signature().symbol_of(at_most), {terms_[atom].args[1], terms_[atom].args[0]});
  }

  Expr expr(Id term) { return terms_.to_expr(terms_.replace(term, {{language_.state(), state_}})); }
  Expr builtin(Builtin which, Exprs args) {
    return Expr::application(terms_.signature().builtin_operator(which), std::move(args));
  }

  Expr call(const Operator* op, const Ids& first, Id last = Id::None) {
    Exprs args;
    for (const Id arg : first) args.push_back(expr(arg));
    if (last != Id::None) args.push_back(expr(last));
    return Expr::application(op, std::move(args));
  }

  const Operator* declare(std::string_view stem, const Ids& first, Id last, SortRole result) {
    Operator op;
    for (const Id arg : first) op.arguments.push_back(terms_.sorts().sort(terms_[arg].sort));
    if (last != Id::None) op.arguments.push_back(terms_.sorts().sort(terms_[last].sort));
    op.result = terms_.sorts().sort(terms_.sorts().with_role(result));
    op.module = result_.module->name;
    std::size_t& number = numbers_[std::string(stem)];
    do {
      op.set_form({Name(fmt::format("{}{}", stem, ++number))});
    } while (!result_.module->signature().named(op.name).empty());
    return result_.module->add_operator(std::move(op));
  }

  void equate(Expr left, Expr right) {
    Axiom& equation = result_.equations.emplace_back();
    equation.lhs = std::move(left);
    equation.rhs = std::move(right);
  }

  void add_predicate(const Ids& indices, Expr body) {
    Ids args{state_};
    args.insert(args.end(), indices.begin(), indices.end());
    result_.predicates.push_back(declare("lemma", args, Id::None, SortRole::Bool));
    equate(call(result_.predicates.back(), args), std::move(body));
  }

  // It joins what `of_item` gives for each member, which gets the rest of the multiset too; null stands for `unit`.
  const Operator* fold(std::string_view stem, Id multiset, const Ids& parameters, std::size_t copy, SortRole sort,
                       FunctionRef<Expr(std::size_t)> of_item) {
    const SymbolId join = language_.join(multiset);
    const Ids& items = language_.items(multiset, copy);
    Exprs parts;
    for (std::size_t i = 0; i < items.size(); ++i) parts.push_back(of_item(i));
    const Operator* op = declare(stem, parameters, multiset, sort);
    const bool is_sum = sort != SortRole::Bool;
    equate(call(op, parameters, terms_.identity(join)), expr(is_sum ? terms_.integer(0) : Id::True));
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Expr rest = call(op, parameters, multiset);
      Exprs args = rest.args();
      args.back() = Expr::application(terms_.signature().symbol(join).top().op, {expr(items[i]), args.back()});
      equate(rest.with_args(std::move(args)),
             parts[i] ? builtin(is_sum ? Builtin::Add : Builtin::And, {parts[i], rest}) : rest);
    }
    return op;
  }

  Expr conjunction(const Ids& formulas) { return formulas.empty() ? Expr() : expr(terms_.all(formulas)); }

  Expr for_all_members(Id multiset, const Ids& read, const Folds& parts) {
    return call(fold("all", multiset, read, 0, SortRole::Bool,
                     [&](std::size_t i) {
                       const auto part = parts.find({language_.items(multiset)[i]});
                       return part == parts.end() ? Expr() : conjunction(part->second);
                     }),
                read, multiset);
  }

  // What two members have to satisfy, in either order.
  Ids between(Id multiset, std::size_t first, std::size_t second, const Folds& parts) {
    const Ids& these = language_.items(multiset, 0);
    const Ids& those = language_.items(multiset, 1);
    Ids found;
    if (const auto part = parts.find({these[first], those[second]}); part != parts.end()) found = part->second;
    const auto mirrored = parts.find({these[second], those[first]});
    Replacements exchange;
    bind_item(terms_, these[second], those[second], exchange);
    bind_item(terms_, those[first], these[first], exchange);
    for (const Id formula : mirrored == parts.end() ? Ids() : mirrored->second)
      add_unique(found, terms_.replace(formula, exchange));
    return found;
  }

  Expr for_all_pairs(Id multiset, const Ids& read, const Folds& parts) {
    const auto with_rest = [&](std::size_t first) {
      bool is_idle = true;
      for (std::size_t i = 0; i < language_.items(multiset).size(); ++i)
        is_idle &= between(multiset, first, i, parts).empty();
      if (is_idle) return Expr();
      Ids parameters = read;
      for (const Id field : terms_.leaves(language_.items(multiset)[first], Shape::Variable))
        parameters.push_back(field);
      const auto with_one = [&](std::size_t second) { return conjunction(between(multiset, first, second, parts)); };
      return call(fold("fits", multiset, parameters, 1, SortRole::Bool, with_one), parameters, multiset);
    };
    return call(fold("pairs", multiset, read, 0, SortRole::Bool, with_rest), read, multiset);
  }

  // The terms of a balance that have that sign.
  Expr side(const Balance& balance, std::int64_t sign) {
    const auto sum = [&](Id multiset, Id item) {
      Expr total;
      for (const Balance::Term& term : balance.terms) {
        for (std::int64_t i = 0; i < sign * term.factor && term.multiset == multiset && term.item == item; ++i)
          total = total ? builtin(Builtin::Add, {total, expr(term.quantity)}) : expr(term.quantity);
      }
      return total;
    };
    Expr total = sum(Id::None, Id::None);
    for (const Id multiset : language_.components()) {
      const Ids& items = language_.items(multiset);
      if (std::ranges::none_of(items, [&](Id item) { return static_cast<bool>(sum(multiset, item)); })) continue;
      const bool has_integers = terms_.sorts().has_role(SortRole::Int);
      const Expr part = call(fold("sum", multiset, {}, 0, has_integers ? SortRole::Int : SortRole::Nat,
                                  [&](std::size_t i) { return sum(multiset, items[i]); }),
                             {}, multiset);
      total = total ? builtin(Builtin::Add, {total, part}) : part;
    }
    return total ? total : expr(terms_.integer(0));
  }

  TermPool& terms_;
  Language& language_;
  Definitions result_;
  Id state_;
  std::map<std::string, std::size_t> numbers_;
};

}  // namespace

Definitions define(const ModulePtr& module, TermPool& terms, Language& language, const Lemmas& lemmas) {
  return Writer(module, terms, language).write(lemmas);
}

}  // namespace doppio::solve::infer
