#include "report/sequent_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/condition_text.h"
#include "support/budget.h"
#include "support/diagnostic.h"

namespace doppio::sequent {
namespace {

constexpr std::size_t kMostNodesShown = 25;

std::string describe_fact(const Printer& printer, const Fact& fact) {
  if (has_builtin_head(fact.values[0], Builtin::True)) return printer.term(fact.term);
  if (has_builtin_head(fact.values[0], Builtin::False)) return "not " + printer.operand(fact.term);
  const bool by_exclusion = fact.excluded.size() < fact.values.size();
  std::vector<std::string> values;
  for (const Expr& value : by_exclusion ? fact.excluded : fact.values) values.push_back(printer.term(value));
  if (values.size() == 1)
    return fmt::format("{} {} {}", printer.operand(fact.term), by_exclusion ? "=/=" : "=", values[0]);
  return fmt::format("{} {} {{{}}}", printer.operand(fact.term), by_exclusion ? "not in" : "in",
                     fmt::join(values, ", "));
}

std::vector<std::string> changes(const Printer& printer, const std::vector<Fact>& before,
                                 const std::vector<Fact>& after) {
  std::vector<std::string> parts;
  for (const Fact& fact : after) {
    if (!contains(before, fact)) parts.push_back(describe_fact(printer, fact));
  }
  for (const Fact& fact : before) {
    if (std::ranges::find(after, fact.term, &Fact::term) == after.end())
      parts.push_back("any " + printer.operand(fact.term));
  }
  return parts;
}

std::string describe_node(const Printer& printer, const ProofTree& tree, std::size_t at) {
  const ProofNode& node = tree.nodes[at];
  const ProofNode* parent = node.parent ? &tree.nodes[*node.parent] : nullptr;
  std::vector<std::string> parts = changes(printer, parent ? parent->facts : std::vector<Fact>(), node.facts);
  if (parent && parent->stage != node.stage) parts.push_back(fmt::format("stage {}", node.stage + 1));
  if (parts.empty()) parts.emplace_back("any state");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void write_subtree(const Printer& printer, const ProofTree& tree, std::size_t at, std::size_t depth, std::string& out) {
  budget::poll();
  std::vector<std::size_t> children;
  std::vector<std::size_t> earlier;
  for (const std::size_t to : tree.nodes[at].successors) {
    if (tree.nodes[to].parent == at) {
      children.push_back(to);
    } else {
      earlier.push_back(to + 1);
    }
  }
  std::ranges::sort(earlier);
  out += fmt::format("{:{}}{}. {}", "", 2 * depth, at + 1, describe_node(printer, tree, at));
  if (!earlier.empty()) out += fmt::format("; induction to {}", fmt::join(earlier, ", "));
  out += tree.nodes[at].successors.empty() ? "; closed\n" : "\n";
  for (const std::size_t child : children) write_subtree(printer, tree, child, depth + 1, out);
}

std::vector<std::size_t> open_branch(const ProofTree& tree) {
  std::vector<std::size_t> branch;
  if (tree.status != ProofTree::Status::Open) return branch;
  for (std::optional<std::size_t> at = tree.open_node; at; at = tree.nodes[*at].parent) branch.push_back(*at);
  std::ranges::reverse(branch);
  return branch;
}

std::string describe_open_branch(const Printer& printer, const ProofTree& tree) {
  std::string out = "this branch stays open:\n";
  std::size_t step = 0;
  for (const std::size_t at : open_branch(tree))
    out += fmt::format("  state {}: {}\n", step++, describe_node(printer, tree, at));
  return out;
}

std::string describe_success(const Printer& printer, const Sequent& sequent, const ProofTree& tree) {
  if (sequent.method == Sequent::Method::Composition)
    return "the guarantees of the parts give that of the goal, and with its rely they keep up their own\n";
  std::size_t branches = 0;
  for (const ProofNode& node : tree.nodes) branches += node.successors.size();
  const std::size_t nodes = tree.nodes.size();
  return (nodes <= kMostNodesShown ? describe_tree(printer, tree) : "") +
         fmt::format("{} node{}, {} branch{}\n", nodes, nodes == 1 ? "" : "s", branches, branches == 1 ? "" : "es");
}

}  // namespace

std::string describe_tree(const Printer& printer, const ProofTree& tree) {
  std::string out;
  for (std::size_t at = 0; at < tree.nodes.size() && !tree.nodes[at].parent; ++at)
    write_subtree(printer, tree, at, 1, out);
  return out;
}

std::string describe_proof(const Printer& printer, const Sequent& sequent, const SequentProof& proof) {
  using Fault = SequentProof::Fault;
  const auto in_step = [&] {
    const std::vector<std::string> facts = changes(printer, {}, proof.step);
    return facts.empty() ? "" : fmt::format("in a step with\n  {}\n", fmt::join(facts, "\n  "));
  };
  const std::string subject = quote(proof.subject);
  switch (proof.fault) {
    case Fault::None: return describe_success(printer, sequent, proof.tree);
    case Fault::Unfinished: return describe_reasons(*sequent.module, proof.reasons);
    case Fault::LemmaLost:
      return reason_lines({fmt::format("the proof of {} does not go through in this module", subject),
                           "state it again here, to see what it lacks"});
    case Fault::PremiseMissing:
      return reason_lines({fmt::format("{} has a premise that this sequent lacks", subject),
                           "add the premise, or give values to the variables of the lemma"});
    case Fault::NotRelyGuarantee:
      return reason_lines(
          {"the goal is not made of `[]`, `unless` and `rely` on assertions", "prove it with `sequent`"});
    case Fault::GuaranteeFails:
      return in_step() + reason_lines({"the guarantees of the parts do not give that of the goal",
                                       "strengthen a guarantee, or add a part"});
    case Fault::RelyFails:
      return in_step() +
             reason_lines({"nothing keeps up the rely of " + (proof.subject.empty() ? "a premise" : subject),
                           "weaken that rely, or strengthen the goal's rely or another guarantee"});
    case Fault::Vacuous: return reason_lines({"the premises contradict each other", "take out or correct one of them"});
    case Fault::Open:
      return describe_open_branch(printer, proof.tree) +
             reason_lines({"the premises seem to allow a run that begins so and breaks the goal",
                           "add a premise or a lemma that rules it out"});
    default:
      return reason_lines({fmt::format("the proof has more than {} nodes", sequent.most_nodes),
                           "raise that with `limit N` at the end, or replace a subsystem by a lemma"});
  }
}

Picture picture_of_tree(const Printer& printer, const std::string& title, const ProofTree& tree) {
  Picture picture{title};
  const std::vector<std::size_t> open = open_branch(tree);
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const ProofNode& node = tree.nodes[at];
    picture.nodes.push_back(
        {fmt::format("{}. {}", at + 1, describe_node(printer, tree, at)), !node.parent, contains(open, at)});
    for (const std::size_t to : node.successors)
      picture.edges.push_back({at, to, tree.nodes[to].parent == at ? "" : "induction"});
  }
  return picture;
}

}  // namespace doppio::sequent
