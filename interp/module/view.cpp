#include "module/view.h"

#include <fmt/format.h>

#include "syntax/declaration_reader.h"
#include "syntax/printer.h"
#include "syntax/term_parser.h"
#include "term/literal.h"

namespace doppio {
namespace {

// The declarations that `tokens` name, as `f`, `_+_` or `f.M`.
std::vector<const Operator*> operators_named(const Module& module, TokenSpan tokens) {
  const Name name = name_of_form(form_of(tokens));
  std::vector<const Operator*> found;
  for (const Operator* op : module.signature().operators()) {
    if (op->name == name) found.push_back(op);
  }
  if (const std::size_t dot = name.view().rfind('.'); found.empty() && dot != std::string_view::npos) {
    const auto qualified = module.find_operators(Name(name.view().substr(0, dot)), name.view().substr(dot + 1));
    found.assign(qualified.begin(), qualified.end());
  }
  return found;
}

class ViewBuilder {
 public:
  ViewBuilder(Morphism& morphism, const Module& theory, const Module& target, Span where)
      : morphism_(morphism), theory_(theory), target_(target), where_(where) {}

  void build(const Mapping& mapping) {
    for (const Mapping::SortPair& pair : mapping.sorts) {
      const Sort* from = own_sort(pair.from);
      if (const Sort* to = target_.sort(pair.to); from != to && from->role == SortRole::None) morphism_.map(from, to);
    }
    fill_in_sorts();
    for (const VarDecl& decl : mapping.variables) {
      for (const Token& name : decl.names) variables_.push_back(Expr::variable(name.text, own_sort(decl.sort)));
    }
    for (const Mapping::OpPair& pair : mapping.operators) map_operator(pair);
    fill_in_operators();
  }

 private:
  // A view names the sorts of the theory, of which a parameter is a copy under another name.
  [[nodiscard]] const Sort* own_sort(const Token& token) const {
    const std::string_view plain = token.view().substr(0, token.view().find('.', 1));
    if (plain == token.view() || theory_.find_sorts(token.view()).empty()) {
      for (const auto& sort : theory_.own_sorts()) {
        if (sort->name == plain) return sort.get();
      }
    }
    return theory_.sort(token);
  }

  // What the theory imports is left alone if the target has it too, or if it is data and not a requirement.
  [[nodiscard]] bool is_requirement(const Module& part) const {
    if (&part == &theory_) return true;
    const bool is_library_data = part.from_prelude && part.denotation != Denotation::Loose;
    // A parameter of the theory stays free, unless the target has one of that name.
    const auto is_namesake = [&](const Module* other) { return other->is_parameter && other->name == part.name; };
    const bool stays_free = part.is_parameter && std::ranges::none_of(target_.closure(), is_namesake);
    return !is_library_data && !stays_free && !target_.includes(&part);
  }

  void fill_in_sorts() {
    const Sort* principal = theory_.principal_sort();
    for (const Module* part : theory_.closure()) {
      if (!is_requirement(*part)) continue;
      for (const auto& sort : part->own_sorts()) {
        if (morphism_.maps(sort.get())) continue;
        const auto namesakes = target_.find_sorts(sort->name.view());
        const bool by_principal = sort.get() == principal && target_.principal_sort() &&
                                  (namesakes.empty() || target_.declared_principal_sort ||
                                   (part->own_sorts().size() == 1 && target_.own_sorts().size() == 1));
        if (by_principal || !namesakes.empty()) {
          morphism_.map(sort.get(), by_principal ? target_.principal_sort() : namesakes.back());
        } else if (part == &theory_) {
          throw Error(where_,
                      fmt::format("nothing in {} stands for the sort {}", target_.title, quote(sort->name.view())),
                      fmt::format("add `sort {} -> ...` to the view", sort->name.view()));
        }
      }
    }
  }

  // The declaration among `candidates` that can stand for `op`; one of just the same rank is preferred.
  [[nodiscard]] const Operator* fitting(const Operator& op, std::span<const Operator* const> candidates) const {
    const Signature& signature = target_.signature();
    const SortOrder& sorts = signature.sorts();
    const auto known = [&](const Sort* sort) { return sorts.has(morphism_.image(sort)); };
    if (!known(op.result) || !std::ranges::all_of(op.arguments, known)) return nullptr;
    SmallVector<SortId> arguments;
    for (const Sort* sort : op.arguments) arguments.push_back(sorts.id(morphism_.image(sort)));
    const Operator* best = nullptr;
    for (const Operator* candidate : candidates) {
      if (candidate->arity() != op.arity()) continue;
      const SymbolId symbol = signature.symbol_of(candidate);
      if (!signature.accepts_kinds(symbol, as_span(arguments)) ||
          !sorts.same_kind(sorts.id(candidate->result), sorts.id(morphism_.image(op.result))))
        continue;
      if (!best || has_same_rank(op, *candidate)) best = candidate;
    }
    return best;
  }

  [[nodiscard]] bool has_same_rank(const Operator& op, const Operator& other) const {
    return morphism_.image(op.result) == other.result &&
           std::ranges::equal(op.arguments, other.arguments,
                              [&](const Sort* a, const Sort* b) { return morphism_.image(a) == b; });
  }

  void map_operator(const Mapping::OpPair& pair) {
    std::vector<const Operator*> sources = operators_named(theory_, pair.from);
    if (sources.empty()) return map_to_term(pair);
    std::erase_if(sources, [&](const Operator* op) { return !is_required(*op); });
    const std::vector<const Operator*> targets = operators_named(target_, pair.to);
    bool mapped = sources.empty();
    for (const Operator* op : sources) {
      if (const Operator* image = fitting(*op, targets)) {
        morphism_.map(op, {image});
        mapped = true;
      } else if (op->arity() == 0) {
        morphism_.map(op, {nullptr, {}, TermParser(target_).parse(pair.to, target_sort(op->result))});
        mapped = true;
      }
    }
    if (!mapped) {
      throw Error(span_of(pair.to),
                  fmt::format("{} has no operator {} that can stand for {}", target_.title, quote(text_of(pair.to)),
                              quote(Printer(theory_).declaration(*sources[0]))));
    }
  }

  [[nodiscard]] bool is_required(const Operator& op) const {
    return std::ranges::any_of(theory_.closure(), [&](const Module* part) {
      return (part == &theory_ || !part->from_prelude) &&
             std::ranges::any_of(part->own_operators(), [&](const auto& own) { return own.get() == &op; });
    });
  }

  [[nodiscard]] SortId target_sort(const Sort* sort) const {
    return target_.signature().sorts().id(morphism_.image(sort));
  }

  void map_to_term(const Mapping::OpPair& pair) {
    const Expr pattern = TermParser(theory_, variables_).parse(pair.from);
    if (!pattern.is_application() || !std::ranges::all_of(pattern.args(), &Expr::is_variable)) {
      throw Error(span_of(pair.from), "expected an operator, or an operator applied to variables");
    }
    Morphism::Image image;
    for (const Expr& variable : pattern.args())
      image.parameters.push_back(Expr::variable(variable.name(), morphism_.image(variable.sort())));
    // The right side may declare the variables again, under the names of either module's sorts.
    Tokens body = pair.to;
    for (Token& token : body) {
      const std::string_view name = token.view().substr(0, token.view().find(':'));
      if (std::ranges::any_of(image.parameters, [&](const Expr& known) { return known.name() == name; }))
        token = token.prefix(name.size());
    }
    image.body = TermParser(target_, image.parameters).parse(body, target_sort(pattern.op()->result));
    for (const Operator* op : theory_.signature().operators()) {
      if (theory_.signature().symbol_of(op) == theory_.signature().symbol_of(pattern) && is_required(*op))
        morphism_.map(op, image);
    }
  }

  void fill_in_operators() {
    for (const Module* part : theory_.closure()) {
      const bool is_replaced = part == &theory_ || std::ranges::any_of(part->own_sorts(), [&](const auto& sort) {
                                 return morphism_.maps(sort.get());
                               });
      if (!is_replaced) continue;
      for (const auto& op : part->own_operators()) {
        if (!morphism_.maps(op.get())) fill_in(*op, part == &theory_);
      }
    }
  }

  void fill_in(const Operator& op, bool needed) {
    std::vector<const Operator*> namesakes;
    std::vector<const Operator*> same_rank;
    for (const Operator* candidate : target_.signature().operators()) {
      if (candidate->name == op.name) namesakes.push_back(candidate);
      if (has_same_rank(op, *candidate)) same_rank.push_back(candidate);
    }
    if (const Operator* image = fitting(op, namesakes)) return morphism_.map(&op, {image});
    if (op.arity() == 0) {
      if (Expr literal = read_literal(target_.signature(), op.name.view()))
        return morphism_.map(&op, {nullptr, {}, std::move(literal)});
    }
    if (same_rank.size() == 1) return morphism_.map(&op, {same_rank[0]});
    if (!needed) return;
    throw Error(where_,
                fmt::format("nothing in {} stands for {}", target_.title, quote(Printer(theory_).declaration(op))),
                fmt::format("add `op {} -> ...` to the view", op.name.view()));
  }

  Morphism& morphism_;
  const Module& theory_;
  const Module& target_;
  Span where_;
  Exprs variables_;
};

}  // namespace

void add_view(Morphism& morphism, const Module& theory, const Module& target, const Mapping& mapping, Span where) {
  ViewBuilder(morphism, theory, target, where).build(mapping);
}

void add_renaming(Morphism& morphism, const Module& module, const Mapping& mapping) {
  for (const Mapping::SortPair& pair : mapping.sorts) {
    // Of several namesakes, the module's own is meant.
    const auto namesakes = module.find_sorts(pair.from.view());
    morphism.rename(namesakes.size() > 1 ? namesakes.back() : module.sort(pair.from), pair.to.text);
  }
  for (const Mapping::OpPair& pair : mapping.operators) {
    const Form form = form_of(pair.to);
    const auto places = static_cast<std::size_t>(std::ranges::count(form, Name()));
    std::vector<const Operator*> renamed = operators_named(module, pair.from);
    if (renamed.empty()) {
      throw Error(span_of(pair.from), fmt::format("{} has no operator {}", module.title, quote(text_of(pair.from))));
    }
    std::erase_if(renamed, [&](const Operator* op) { return places != 0 && places != op->arity(); });
    if (renamed.empty())
      throw Error(span_of(pair.to), "the new name has another number of `_` than the operator has arguments");
    // The polymorphic built-ins keep their names when a user's overload of them is renamed.
    const auto is_polymorphic = [](const Operator* op) {
      return op->builtin() != Builtin::None && contains(op->arguments, universal_sort());
    };
    if (!std::ranges::all_of(renamed, is_polymorphic)) std::erase_if(renamed, is_polymorphic);
    for (const Operator* op : renamed) morphism.rename(op, form);
  }
}

}  // namespace doppio
