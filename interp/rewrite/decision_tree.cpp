#include "rewrite/decision_tree.h"

#include <deque>

#include "rewrite/expression_compiler.h"
#include "rewrite/helpers.h"

namespace doppio {
namespace {

// What is left to match of one rule: a pattern for each column, or null where there is nothing to do.
struct Row {
  const Rule* rule;
  SmallVector<const Pattern*, 6> patterns;
  const NamedCalls* calls = nullptr;  // Null if it can share none with another row.
};
using Columns = SmallVector<Value, 6>;

enum class Switch : std::uint8_t { OnSymbol, OnInteger, OnHash };

std::optional<Switch> switch_for(const Pattern* pattern) {
  if (!pattern) return std::nullopt;
  if (pattern->kind == Pattern::Kind::Free) return Switch::OnSymbol;
  if (pattern->kind != Pattern::Kind::Literal) return std::nullopt;
  return pattern->literal.is_small() ? Switch::OnInteger : Switch::OnHash;
}

std::int64_t key_of(Terms& terms, const Pattern& pattern) {
  if (!pattern.literal) return static_cast<std::int64_t>(pattern.symbol);
  const Term key = pattern.literal.is_small() ? pattern.literal : Term::index(terms.hash(pattern.literal));
  return static_cast<std::int64_t>(key.word());
}

class TreeCompiler {
 public:
  TreeCompiler(CodeBuilder& code, std::span<const Value> arguments, Role role)
      : code_(code), arguments_(arguments), role_(role) {}

  void compile(std::span<const Row> rows, const Columns& columns, Label fail) {
    budget::poll();
    HashMap<Expr, const Row*> last_users;
    for (const Row& row : rows) {
      for (const NamedCalls::Call& call : calls_of(row)) last_users[call.name] = &row;
    }
    Exprs opened;
    while (!rows.empty()) {
      // The column that the longest run of rows can be switched on.
      std::size_t column = 0;
      std::size_t run = 0;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::optional<Switch> kind = switch_for(rows[0].patterns[i]);
        std::size_t same = 0;
        while (kind && same < rows.size() && switch_for(rows[same].patterns[i]) == kind) ++same;
        if (same > run) std::tie(column, run) = std::pair(i, same);
      }
      const std::size_t handled = std::max<std::size_t>(run, 1);
      const Label next = handled == rows.size() ? fail : code_.label();
      open_cells(rows.first(handled), last_users, opened);
      const int first_free = code_.free_slot();
      if (run == 0) {
        leaf(rows[0], columns, next);
      } else {
        switch_on(rows.first(run), columns, column, next);
      }
      code_.release(first_free);
      rows = rows.subspan(handled);
      if (rows.empty() || !code_.is_used(next)) break;
      code_.place(next);
    }
    for (const Expr& name : opened) cells_.erase(name);
  }

 private:
  static std::span<const NamedCalls::Call> calls_of(const Row& row) {
    return row.calls ? row.calls->calls() : std::span<const NamedCalls::Call>();
  }

  // For what the conditions of these rows compute, if a later row asks for it again.
  void open_cells(std::span<const Row> rows, const HashMap<Expr, const Row*>& last_users, Exprs& opened) {
    for (const Row& row : rows) {
      for (const NamedCalls::Call& call : calls_of(row)) {
        if (!call.in_condition || last_users.at(call.name) <= &rows.back() || cells_.contains(call.name)) continue;
        cells_.emplace(call.name, row.calls->open(code_, call));
        opened.push_back(call.name);
      }
    }
  }

  // A repeated variable compares values. So the rule evaluates its own copy of such a lazy argument, unless all the
  // occurrences are arguments that are the same as they stand, or the strategy never evaluates it.
  Columns with_repeated_forced(const Row& row, const Columns& columns) {
    const SymbolId symbol = row.rule->lhs.symbol;
    SmallVector<std::size_t> passed;  // The columns that are arguments, and have a variable.
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (row.patterns[i] && row.patterns[i]->is_variable() && columns[i].at.index() < std::ssize(arguments_))
        passed.push_back(i);
    }
    Columns forced = columns;
    for (const std::size_t column : passed) {
      const std::size_t variable = row.patterns[column]->variable;
      const auto position = static_cast<std::size_t>(columns[column].at.index());
      const std::size_t occurrences = columns[column].lazy ? row.rule->lhs.occurrences(variable) : 0;
      if (occurrences < 2 || is_kept_in(code_, row.rule->variables[variable], row.rule->axiom->lhs)) continue;
      const Operand copy = forced[column].at = code_.copy(columns[column].at);
      const auto is_copy = [&](std::size_t other) { return row.patterns[other]->variable == variable; };
      const Label done = code_.label();
      forced[column].lazy = static_cast<std::size_t>(std::ranges::count_if(passed, is_copy)) == occurrences;
      if (forced[column].lazy) {
        const Label suspended = code_.label();
        const Label differ = code_.label();
        code_.branch(Opcode::JumpIfSuspended, copy, {}, suspended);
        code_.jump(done);
        code_.place(suspended);
        for (const std::size_t other : passed) {
          if (other != column && is_copy(other)) code_.jump_unless_equal(columns[column], columns[other], differ);
        }
        code_.jump(done);
        code_.place(differ);
      }
      Bindings none;
      ExpressionCompiler(code_, none, Expr()).in_argument(symbol, position, [&] { code_.force(copy.index(), copy); });
      code_.place(done);
    }
    return forced;
  }

  void leaf(const Row& row, const Columns& given, Label fail) {
    const Columns columns = with_repeated_forced(row, given);
    MatchCompiler::Tasks tasks;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (row.patterns[i]) tasks.push_back({row.patterns[i], columns[i]});
    }
    compile_attempt(
        code_, *row.rule, {role_, true, row.calls ? row.calls->cells_among(code_, cells_) : CallCells()},
        [&](MatchCompiler& matcher, Bindings&, Label none) { return matcher.match(tasks, none); }, fail);
  }

  void switch_on(std::span<const Row> rows, const Columns& columns, std::size_t column, Label fail) {
    std::vector<std::vector<Row>> groups;
    std::vector<std::pair<std::int64_t, Label>> cases;
    HashMap<std::int64_t, std::size_t> group_of;
    for (const Row& row : rows) {
      const std::int64_t key = key_of(code_.terms(), *row.patterns[column]);
      const auto [entry, is_new] = group_of.try_emplace(key, groups.size());
      if (is_new) {
        groups.emplace_back();
        cases.emplace_back(key, code_.label());
      }
      groups[entry->second].push_back(row);
    }
    const Value subject = view_of(code_, columns[column]);
    const Switch kind = *switch_for(rows[0].patterns[column]);
    const Value key =
        kind == Switch::OnHash ? Value{code_.helper({.a = subject.at, .helper = helpers::hash_literal})} : subject;
    code_.switch_on(kind == Switch::OnSymbol ? Opcode::SwitchSymbol : Opcode::SwitchInteger, key, cases, fail);
    const int first_free = code_.free_slot();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      code_.place(cases[i].second);
      if (kind == Switch::OnHash) {
        tell_apart(std::move(groups[i]), columns, column, subject, fail);
      } else {
        compile(groups[i], open(groups[i], columns, column, subject), fail);
      }
      code_.release(first_free);
    }
  }

  // The literals of these rows have one hash.
  void tell_apart(std::vector<Row> rows, const Columns& columns, std::size_t column, const Value& subject, Label fail) {
    while (!rows.empty()) {
      const Term literal = rows[0].patterns[column]->literal;
      const auto others = std::stable_partition(rows.begin(), rows.end(), [&](const Row& row) {
        return code_.terms().equal(row.patterns[column]->literal, literal);
      });
      std::vector<Row> same(rows.begin(), others);
      rows.erase(rows.begin(), others);
      const Label differs = rows.empty() ? fail : code_.label();
      code_.jump_unless_equal(subject, code_.constant(literal), differs);
      compile(same, open(same, columns, column, subject), fail);
      if (!rows.empty()) code_.place(differs);
    }
  }

  // Puts the arguments of a column's symbol in the place of the column.
  Columns open(std::vector<Row>& rows, const Columns& columns, std::size_t column, const Value& subject) {
    const Pattern& first = *rows[0].patterns[column];
    SmallVector<std::size_t> loaded;
    Columns opened(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(column));
    for (std::size_t position = 0; position < first.args.size(); ++position) {
      bool wanted = false;
      bool inspected = false;
      for (const Row& row : rows) {
        const Pattern& arg = row.patterns[column]->args[position];
        wanted |=
            !is_wildcard(code_, arg, arg.is_variable() && row.rule->is_needed(arg.variable), first.symbol, position);
        inspected |= !arg.is_variable();
      }
      if (!wanted) continue;
      loaded.push_back(position);
      opened.push_back(load_argument(code_, first.symbol, subject, columns[column].lazy, position, inspected));
    }
    opened.insert(opened.end(), columns.begin() + static_cast<std::ptrdiff_t>(column) + 1, columns.end());
    for (Row& row : rows) {
      const Pattern& pattern = *row.patterns[column];
      auto place = row.patterns.erase(row.patterns.begin() + static_cast<std::ptrdiff_t>(column));
      for (const std::size_t position : loaded) place = row.patterns.insert(place, &pattern.args[position]) + 1;
    }
    return opened;
  }

  CodeBuilder& code_;
  std::span<const Value> arguments_;
  Role role_;
  HashMap<Expr, CallCell> cells_;  // Those that are open, by name.
};

}  // namespace

bool compile_decision_tree(CodeBuilder& code, std::span<const Rule> rules, std::span<const Value> arguments,
                           Role role) {
  if (rules.empty()) return true;
  std::vector<Row> rows;
  for (const Rule& rule : rules) {
    Row row{&rule, {}};
    for (const Pattern& arg : rule.lhs.args) row.patterns.push_back(&arg);
    rows.push_back(row);
    if (code.terms().is_comm(rule.lhs.symbol) && rule.lhs.args[0] != rule.lhs.args[1])
      rows.push_back({&rule, {row.patterns[1], row.patterns[0]}});
  }
  std::deque<NamedCalls> calls;
  if (rules.size() > 1) {
    const auto first =
        std::ranges::find_if(rows, [](const Row& row) { return static_cast<bool>(row.rule->axiom->condition); });
    for (Row& row : std::span(first, rows.end()))
      row.calls = &calls.emplace_back(code, *row.rule->axiom, row.rule->variables, as_span(row.patterns));
  }
  const Label none = code.label();
  TreeCompiler(code, arguments, role).compile(rows, Columns(arguments.begin(), arguments.end()), none);
  code.place(none);
  return code.is_used(none);
}

}  // namespace doppio
