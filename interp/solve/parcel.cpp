#include "solve/parcel.h"

#include <cassert>
#include <cstring>

#include "support/budget.h"

namespace doppio::solve {
namespace {

using kernel::Certificate;
using kernel::Rule;
using kernel::StepId;
using Word = std::uint32_t;

constexpr char kProof = 'p';
constexpr char kFailure = 'f';

class Packer {
 public:
  Packer(Prover& prover, Shared shared) : prover_(prover), terms_(prover.terms()), shared_(shared) {}

  std::string bytes;

  void word(std::size_t value) {
    const auto narrow = static_cast<Word>(value);
    bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  }
  void text(std::string_view value) {
    word(value.size());
    bytes += value;
  }
  template <typename Range, typename Write>
  void each(const Range& range, Write write) {
    word(range.size());
    for (const auto& element : range) write(element);
  }

  // A new term is written out where it first occurs, after a word that no term has.
  void term(Id id) {
    budget::poll();
    if (index_of(id) < shared_.terms) return word(index_of(id) + 1);
    if (const auto known = numbers_.find(id); known != numbers_.end()) return word(known->second + 1);
    const Node& node = terms_[id];
    word(0);
    word(index_of(node.shape));
    if (node.leaf) {
      const bool is_literal = node.shape == Shape::Literal;
      word(is_literal ? index_of(node.leaf.literal_kind()) : index_of(terms_.sorts().id(node.leaf.sort())));
      text(is_literal ? std::string_view(node.leaf.value()) : node.leaf.name().view());
    } else {
      word(index_of(node.symbol));
      terms(as_span(node.args));
    }
    const std::size_t number = shared_.terms + numbers_.size();
    numbers_[id] = number;
  }
  void terms(std::span<const Id> ids) {
    each(ids, [&](Id id) { term(id); });
  }
  void expr(const Expr& value) { term(value ? terms_.intern(value, Shape::Unknown) : Id::None); }
  void assumption(const Assumption& value) {
    expr(value.left);
    expr(value.right);
  }
  void tree(const CaseTree& cases) {
    assumption(cases.assumption);
    word(cases.by_arithmetic ? 1 : 0);
    each(cases.premises, [&](const Expr& premise) { expr(premise); });
    each(cases.branches, [&](const CaseTree& branch) { tree(branch); });
  }

  // Only the steps that the last one rests on.
  void refutation(const Refutation& found) {
    const Certificate& certificate = found.certificate;
    each(certificate.excused, [&](const Overlap* overlap) {
      const OverlapList& all = prover_.reading().overlaps().of(*overlap->equation);
      word(overlap->equation->index);
      word(static_cast<std::size_t>(std::ranges::find(all, overlap) - all.begin()));
    });
    each(found.lemmas, [&](std::size_t lemma) { word(lemma); });
    std::vector<std::size_t> numbers(index_of(found.last) + 1);
    numbers.back() = 1;
    std::vector<StepId> needed;
    for (std::size_t index = numbers.size(); index-- > 1;) {
      if (numbers[index] == 0) continue;
      for (const StepId premise : certificate[needed.emplace_back(static_cast<StepId>(index))].premises)
        numbers[index_of(premise)] = 1;
    }
    std::ranges::reverse(needed);
    numbers[0] = 0;
    for (std::size_t i = 0; i < needed.size(); ++i) numbers[index_of(needed[i])] = i + 1;
    each(needed, [&](StepId id) {
      const Certificate::Step step = certificate[id];
      word(index_of(step.rule));
      word(step.index);
      each(step.premises, [&](StepId premise) { word(numbers[index_of(premise)]); });
      terms(step.terms);
      if (step.rule == Rule::Congruence && step.terms.size() == 1) terms(as_span(terms_[step.terms[0]].args));
    });
  }

 private:
  Prover& prover_;
  TermPool& terms_;
  Shared shared_;
  HashMap<Id, std::size_t> numbers_;
};

class Unpacker {
 public:
  Unpacker(Prover& prover, Shared shared, std::string_view bytes)
      : prover_(prover), terms_(prover.terms()), shared_(shared), bytes_(bytes) {}

  Word word() {
    Word value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string text() { return std::string(take(word())); }
  template <typename Container, typename Read>
  Container each(Read read) {
    Container found;
    for (Word count = word(); count > 0; --count) found.push_back(read());
    return found;
  }

  Id term() {
    budget::poll();
    if (const Word known = word(); known != 0)
      return known <= shared_.terms ? static_cast<Id>(known - 1) : arrived_[known - 1 - shared_.terms];
    const auto shape = static_cast<Shape>(word());
    const Word detail = word();
    const Id id = shape == Shape::Literal ? terms_.leaf(shape, Expr::literal(static_cast<LiteralKind>(detail), text()))
                  : shape < Shape::Application  ? terms_.leaf(shape, text(), static_cast<SortId>(detail))
                  : shape == Shape::Application ? terms_.apply(static_cast<SymbolId>(detail), terms())
                                                : terms_.make(shape, terms());
    return arrived_.emplace_back(id);
  }
  Ids terms() {
    return each<Ids>([&] { return term(); });
  }
  Expr expr() {
    const Id id = term();
    return id == Id::None ? Expr() : terms_.to_expr(id);
  }
  Assumption assumption() { return {expr(), expr()}; }
  CaseTree tree() {
    CaseTree cases{assumption()};
    cases.by_arithmetic = word() != 0;
    cases.premises = each<Exprs>([&] { return expr(); });
    cases.branches = each<std::vector<CaseTree>>([&] { return tree(); });
    return cases;
  }

  Refutation refutation() {
    const Reading& reading = prover_.reading();
    Refutation found;
    found.certificate.freeness = prover_.policy().freeness;
    found.certificate.excused = each<OverlapList>([&] {
      const OverlapList& all = reading.overlaps().of(reading.equations().all()[word()]);
      return all.at(word());
    });
    found.lemmas = each<std::vector<std::size_t>>([&] { return word(); });
    for (Word count = word(); count > 0; --count) {
      const auto rule = static_cast<Rule>(word());
      const Word index = word();
      auto premises = each<std::vector<StepId>>([&] { return static_cast<StepId>(word()); });
      const Ids parts = terms();
      if (rule == Rule::Congruence && parts.size() == 1) premises = reordered(premises, terms(), terms_[parts[0]].args);
      found.last = found.certificate.add({rule, index, premises, as_span(parts)});
    }
    return found;
  }

 private:
  std::string_view take(std::size_t size) {
    assert(size <= bytes_.size());
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }

  // The arguments of a commutative operator are sorted by age, which differs between the processes.
  static std::vector<StepId> reordered(const std::vector<StepId>& premises, Ids there, const Ids& here) {
    std::vector<StepId> found;
    for (const Id arg : here) {
      const auto same = std::ranges::find(there, arg);
      if (same == there.end()) return premises;
      found.push_back(premises[static_cast<std::size_t>(same - there.begin())]);
      *same = Id::None;
    }
    return found;
  }

  Prover& prover_;
  TermPool& terms_;
  Shared shared_;
  std::string_view bytes_;
  std::vector<Id> arrived_;
};

}  // namespace

std::string pack(Prover& prover, Shared shared, const Attempt& attempt) {
  Packer packer(prover, shared);
  const Answer& answer = attempt.answer;
  if (!attempt.proof) {
    std::vector<Limit> limits;
    for (const Reason& reason : answer.reasons) {
      if (const auto* limit = std::get_if<Limit>(&reason)) limits.push_back(*limit);
    }
    packer.each(limits, [&](Limit limit) { packer.word(index_of(limit)); });
    packer.terms(attempt.open_case);
    packer.each(answer.open_cases,
                [&](const Case& open) { packer.each(open, [&](const Assumption& one) { packer.assumption(one); }); });
    return kFailure + packer.bytes;
  }
  const auto is_new = [&](std::size_t lemma) { return lemma >= shared.lemmas; };
  if (!attempt.refutation || std::ranges::any_of(attempt.refutation->lemmas, is_new)) return {};
  packer.refutation(*attempt.refutation);
  packer.tree(answer.cases);
  packer.each(answer.used, [&](const std::string& name) { packer.text(name); });
  return kProof + packer.bytes;
}

bool is_failure(std::string_view parcel) { return parcel.starts_with(kFailure); }

std::optional<Attempt> unpack(Prover& prover, Shared shared, Id goal, std::string_view parcel) {
  if (parcel.empty()) return std::nullopt;
  Unpacker unpacker(prover, shared, parcel.substr(1));
  Attempt attempt;
  Answer& answer = attempt.answer;
  if (is_failure(parcel)) {
    answer.reasons = unpacker.each<Reasons>([&] { return static_cast<Limit>(unpacker.word()); });
    attempt.open_case = unpacker.each<std::vector<Id>>([&] { return unpacker.term(); });
    answer.open_cases =
        unpacker.each<std::vector<Case>>([&] { return unpacker.each<Case>([&] { return unpacker.assumption(); }); });
    return attempt;
  }
  const Refutation refutation = unpacker.refutation();
  try {
    attempt.proof = prover.certify(refutation.certificate, refutation.last, goal, refutation.lemmas);
  } catch (const kernel::Refusal&) {
    // A rule that takes a collection apart may take another element here.
    return std::nullopt;
  }
  answer.cases = unpacker.tree();
  answer.used = unpacker.each<std::vector<std::string>>([&] { return unpacker.text(); });
  prover.add_lemmas(refutation.lemmas, answer);
  return attempt;
}

}  // namespace doppio::solve
