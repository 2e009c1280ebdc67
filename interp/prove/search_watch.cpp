#include "prove/search_watch.h"

#include <set>

#include "explore/search_form.h"
#include "term/convert.h"

namespace doppio {
namespace {

class Watch final : public SearchHandler {
 public:
  Watch(SearchHandler& searcher, Override override, FunctionRef<bool(const SeenSearch&)> is_doubtful)
      : searcher_(searcher), override_(override), is_doubtful_(is_doubtful) {}

  Term search(Machine& machine, SymbolId symbol, Term* args, Term* frame) override {
    Terms& terms = machine.terms();
    const SearchForm form = search_form_of(*terms.signature().symbol(symbol).op);
    const Expr written = to_expr(terms, args[0]);
    const Expr condition = form.such_that ? to_expr(terms, args[*form.such_that]) : Expr();
    SeenSearch one;
    one.start = to_expr(terms, machine.force(args[0], frame));
    one.target = to_expr(terms, args[form.pattern]);
    one.condition = condition;
    if (form.guard) one.guard = to_expr(terms, args[*form.guard]);
    one.property = property_of(condition, written, one.start);
    const Term depth = form.depth ? machine.force(args[*form.depth], frame) : Term();
    one.is_one_step = depth && depth.is_small() && depth.integer() == 1 && form.reach != SearchForm::Reach::Final;

    collect(machine);
    const ScopedValue<Exprs*> inside(undecided_, &one.undecided);
    const Term answer = searcher_.search(machine, symbol, args, frame);
    collect(machine);
    if (!answer) return answer;
    const bool found = answer == terms.boolean(true);
    one.denies_steps = !found || form.reach == SearchForm::Reach::Final;
    const bool is_overridden = override_ != Override::None && one.denies_steps && is_doubtful_(one);
    // A search that runs at every state of another one is seen many times over.
    if (starts_.insert({one.start, one.property + (one.denies_steps ? "-" : "+")}).second || !one.undecided.empty())
      seen.searches.push_back(one);
    return !is_overridden ? answer : override_ == Override::Opposite ? terms.boolean(!found) : Term();
  }

  void begin_reduction() override {
    seen = {};
    starts_.clear();
    searcher_.begin_reduction();
  }

  void collect(Machine& machine) {
    for (const Doubt& doubt : machine.take_doubts()) {
      if (doubt.kind == Doubt::Kind::Comparison) add_unique(seen.comparisons, std::pair(doubt.term, doubt.other));
      if (doubt.kind == Doubt::Kind::Condition && undecided_) add_unique(*undecided_, doubt.term);
    }
  }

  WatchedReduction seen;

 private:
  static std::string property_of(const Expr& condition, const Expr& written, const Expr& start) {
    if (!condition) return {};
    const Expr state = Expr::literal(LiteralKind::Integer, "0");
    const Expr abstract = replace_subterms(
        condition, [&](const Expr& part) { return part == written || part == start ? state : Expr(); });
    std::set<std::string_view> names;
    any_subterm(abstract, [&](const Expr& part) {
      if (!part.args().empty() && part.op()->builtin() == Builtin::None && !variables_of(part).empty())
        names.insert(part.op()->name.view());
      return false;
    });
    std::string property;
    for (const std::string_view name : names) property.append(name).append(" ");
    return property;
  }

  SearchHandler& searcher_;
  Override override_;
  FunctionRef<bool(const SeenSearch&)> is_doubtful_;
  HashSet<std::pair<Expr, std::string>> starts_;
  Exprs* undecided_ = nullptr;  // Of the innermost search that is running.
};

}  // namespace

WatchedReduction watch_searches(Engine& engine, const Module& module, const Expr& term, Override override,
                                FunctionRef<bool(const SeenSearch&)> is_doubtful) {
  constexpr double kLargestResult = 1000;
  Machine& machine = engine.machine();
  Watch watch(*machine.search_handler, override, is_doubtful);
  const ScopedValue<SearchHandler*> watching(machine.search_handler, &watch);
  const Reduction reduction = engine.reduce(module, term, {.symbol_limit = kLargestResult});
  watch.collect(machine);
  watch.seen.holds = has_builtin_head(reduction.result, Builtin::True);
  return std::move(watch.seen);
}

}  // namespace doppio
