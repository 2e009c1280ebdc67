// The TextMate grammar, which colours a file until the server's semantic tokens arrive, and where there is no server.
// A word ends only at white space or at one of ()[]{},; as in the lexer, so `\b` is of no use here.

const commands = `
  mod mod! mod* module module! module* make view select open close protect unprotect full reset clean
  red reduce exec execute exec! execute! bred breduce parse why
  verify lemma export simulate bounded claim cover check cbred modelcheck diagram sequent compose
  binspect bgrind bshow bresolve bguess start choose apply match unify find
  show sh describe desc names look inspect set stop
  in input load reload require provide autoload no eof quit cd pwd ls pushd popd dirs !
  ? ?apropos version ipsgopen set-output set-cores`;

// Unlike the commands above, these are often followed at once by a parenthesis.
const proofCommands = `
  :goal :apply :auto :ind :ctf :ctf- :csp :csp- :cvs :csv :init :imp :imply :def :define :select :sel :postpone :roll
  :red :lred :exec :bred :binspect :bgrind :cp :equation :rule :backward :use :embed :theory :order :show :sh :describe
  :desc :set :verbose :spoiler :normalize :reset :save-proof :id :proof :proven :infer :infer-proof`;

const operators = "op ops bop bops pred preds bpred bpreds pd pds bpd bpds";
const imports = "pr protecting ex extending inc including us using";
const otherDeclarations = `
  let #define imports signature axioms
  eq ceq cq beq bq bceq bcq cbeq cbq trans trns tr rl rule ctrans ctrns ctr crl crule
  btrans btrns btr brl brule bctrans bctrns bctr bcrl bcrule`;
const attributes = `
  assoc associative comm commutative idem idempotent constr ctor l-assoc r-assoc memo coherent owise
  id: idr: prec: strat: :nonexec`;

const letter = String.raw`[^\s()\[\]{},;]`;
const wordStart = `(?<!${letter})`;
const wordEnd = `(?!${letter})`;
const statementStart = String.raw`(?:^|(?<=[{}\]]|\s\.))\s*`;

function oneOf(words: string): string {
  const escaped = words.trim().replace(/[*?]/g, "\\$&");
  return `(${escaped.split(/\s+/).join("|")})${wordEnd}`;
}

/** Gives each group of a match its scope. */
function captures(...scopes: string[]): Record<string, { name: string }> {
  return Object.fromEntries(scopes.map((scope, index) => [index + 1, { name: `${scope}.cafeobj` }]));
}

function rule(match: string, ...scopes: string[]): object {
  return { match, captures: captures(...scopes) };
}

const keyword = "keyword.control";
const sort = "entity.name.type";
const moduleName = "entity.name.namespace";
const variable = "variable.other";

/** `op NAMES : SORTS` or `var NAMES : SORT`, on one line. */
function signature(keywords: string, nameScope: string): object {
  const sortName = String.raw`(?!--|\*\*|\.(?:\s|$)|${oneOf(`${operators} var vars ${otherDeclarations}`)})${letter}+`;
  return {
    match: String.raw`${statementStart}${oneOf(keywords)}\s+(.+?)\s:((?:\s+${sortName})*)`,
    captures: {
      ...captures(keyword, nameScope),
      3: { patterns: [rule("(->)", "keyword.operator"), rule(String.raw`(\S+)`, sort)] },
    },
  };
}

export const grammar = {
  name: "CafeOBJ",
  scopeName: "source.cafeobj",
  patterns: [
    { name: "comment.block.cafeobj", begin: String.raw`${wordStart}#\|`, end: String.raw`\|#` },
    { name: "comment.line.cafeobj", match: String.raw`${wordStart}(?:--|\*\*).*` },
    rule(String.raw`${wordStart}('\S')${wordEnd}`, "constant.character"),
    {
      name: "string.quoted.double.cafeobj",
      begin: `${wordStart}"`,
      end: '"',
      patterns: [rule(String.raw`(\\.)`, "constant.character.escape")],
    },
    rule(
      String.raw`${statementStart}(mod(?:ule)?[!*]?|make|view|open|select)\s+(?!--|\*\*)(${letter}+)`,
      keyword,
      moduleName,
    ),
    rule(String.raw`${statementStart}${oneOf(imports)}\s*\(\s*(${letter}+)`, keyword, moduleName),
    signature(operators, "entity.name.function"),
    signature("var vars", variable),
    {
      match: String.raw`(?:^|(?<=\{))\s*\*?\[([^\[\]():]*)\](?!\s*:)`,
      captures: { 1: { patterns: [rule(String.raw`([^\s<,]+)`, sort)] } },
    },
    rule(String.raw`${statementStart}${oneOf(commands)}\s+(in)\s+(${letter}+)`, keyword, keyword, moduleName),
    rule(String.raw`${statementStart}${oneOf(commands)}(?!\()`, keyword),
    rule(statementStart + oneOf(`${proofCommands} ${operators} var vars ${imports} ${otherDeclarations}`), keyword),
    rule(wordStart + oneOf(attributes), keyword),
    rule(wordStart + oneOf("if then else fi"), keyword),
    rule(wordStart + oneOf("true false"), "constant.language"),
    rule(String.raw`${wordStart}(-?\d+(?:[./]\d+)?)${wordEnd}`, "constant.numeric"),
    rule(String.raw`${wordStart}([A-Za-z][^\s()\[\]{},;:]*):([A-Za-z?]${letter}*)`, variable, sort),
  ],
};
