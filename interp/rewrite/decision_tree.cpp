#include "rewrite/decision_tree.h"

namespace doppio {
namespace {

// What is left to match of one rule: a pattern for each column, or null where there is nothing to do.
struct Row {
  const Rule* rule;
  SmallVector<const Pattern*, 6> patterns;
};
using Columns = SmallVector<Value, 6>;

std::optional<Opcode> switch_for(const Pattern* pattern) {
  if (!pattern) return std::nullopt;
  if (pattern->kind == Pattern::Kind::Free) return Opcode::SwitchSymbol;
  if (pattern->kind == Pattern::Kind::Literal && pattern->literal.is_small()) return Opcode::SwitchInteger;
  return std::nullopt;
}

std::int64_t key_of(const Pattern& pattern) {
  return static_cast<std::int64_t>(pattern.literal ? pattern.literal.word() : index_of(pattern.symbol));
}

class TreeCompiler {
 public:
  TreeCompiler(CodeBuilder& code, Role role) : code_(code), role_(role) {}

  void compile(std::span<const Row> rows, const Columns& columns, Label fail) {
    budget::poll();
    while (!rows.empty()) {
      // The column that the longest run of rows can be switched on.
      std::size_t column = 0;
      std::size_t run = 0;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::optional<Opcode> opcode = switch_for(rows[0].patterns[i]);
        std::size_t same = 0;
        while (opcode && same < rows.size() && switch_for(rows[same].patterns[i]) == opcode) ++same;
        if (same > run) std::tie(column, run) = std::pair(i, same);
      }
      const std::size_t handled = std::max<std::size_t>(run, 1);
      const Label next = handled == rows.size() ? fail : code_.label();
      const int first_free = code_.free_slot();
      if (run == 0) {
        leaf(rows[0], columns, next);
      } else {
        switch_on(rows.first(run), columns, column, next);
      }
      code_.release(first_free);
      rows = rows.subspan(handled);
      if (rows.empty() || !code_.is_used(next)) return;
      code_.place(next);
    }
  }

 private:
  void leaf(const Row& row, const Columns& columns, Label fail) {
    MatchCompiler::Tasks tasks;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (row.patterns[i]) tasks.push_back({row.patterns[i], columns[i]});
    }
    compile_attempt(
        code_, *row.rule, {role_},
        [&](MatchCompiler& matcher, Bindings&, Label none) { return matcher.match(tasks, none); }, fail);
  }

  void switch_on(std::span<const Row> rows, const Columns& columns, std::size_t column, Label fail) {
    std::vector<std::vector<Row>> groups;
    std::vector<std::pair<std::int64_t, Label>> cases;
    HashMap<std::int64_t, std::size_t> group_of;
    for (const Row& row : rows) {
      const std::int64_t key = key_of(*row.patterns[column]);
      const auto [entry, is_new] = group_of.try_emplace(key, groups.size());
      if (is_new) {
        groups.emplace_back();
        cases.emplace_back(key, code_.label());
      }
      groups[entry->second].push_back(row);
    }
    const Value subject = view_of(code_, columns[column]);
    code_.switch_on(*switch_for(rows[0].patterns[column]), subject, cases, fail);
    const int first_free = code_.free_slot();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      code_.place(cases[i].second);
      compile(groups[i], open(groups[i], columns, column, subject), fail);
      code_.release(first_free);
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
  Role role_;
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
  const Label none = code.label();
  TreeCompiler(code, role).compile(rows, Columns(arguments.begin(), arguments.end()), none);
  code.place(none);
  return code.is_used(none);
}

}  // namespace doppio
