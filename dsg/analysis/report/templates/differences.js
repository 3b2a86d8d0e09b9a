// Whether and how one system's text differs from another's.

const MOST_DIFF_CELLS = 4e6;
const CONTEXT_WORDS = 5;

const phrasesOf = (text) => text.findings.map((finding) => finding.phrase);
function without(some, others) {
  const unwanted = new Set(others);
  return [...new Set(some)].filter((item) => !unwanted.has(item));
}
const unequal = (some, others) => without(some, others).length > 0 || without(others, some).length > 0;

// counts.py counts the same.
const DIFFERENCES = {
  wording: (text, base) => wordsOf(text) !== wordsOf(base),
  findings: (text, base) => unequal(phrasesOf(text), phrasesOf(base)),
  triples: (text, base) => unequal(omittedBy(text), omittedBy(base)),
  verdict: (text, base) => text.verdict !== base.verdict,
  better: (text, base) => text.verdict < base.verdict,
  worse: (text, base) => text.verdict > base.verdict,
};

// Words and signs, each with the space after it.
function tokens(text) {
  const found = [];
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    if (segment.trim()) found.push({ word: segment, shown: segment });
    else if (found.length) found.at(-1).shown += " ";
  }
  return found;
}

// Runs of ["del" | "ins" | "", words], by the longest common subsequence. Huge texts are only trimmed at both ends.
function edits(before, after) {
  let [start, end] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start].word === after[start].word) start++;
  while (start + end < shorter && before.at(-1 - end).word === after.at(-1 - end).word) end++;
  const [old, now] = [before, after].map((list) => list.slice(start, list.length - end));
  const small = old.length * now.length <= MOST_DIFF_CELLS;
  const common = small ? Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1)) : null;
  for (let i = old.length - 1; small && i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      common[i][j] = old[i].word === now[j].word ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const runs = [];
  const add = (tag, token) => (runs.at(-1)?.[0] === tag ? runs.at(-1)[1].push(token.shown) : runs.push([tag, [token.shown]]));
  for (const token of after.slice(0, start)) add("", token);
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (small && old[i]?.word === now[j]?.word) {
      add("", now[j++]);
      i++;
    } else if (j === now.length || (i < old.length && (!small || common[i + 1][j] >= common[i][j + 1]))) add("del", old[i++]);
    else add("ins", now[j++]);
  }
  for (const token of after.slice(after.length - end)) add("", token);
  return runs;
}

function editNode([tag, words]) {
  if (tag) return element(tag, "", words.join(""));
  const long = words.length > 3 * CONTEXT_WORDS;
  return (long ? [...words.slice(0, CONTEXT_WORDS), "… ", ...words.slice(-CONTEXT_WORDS)] : words).join("");
}

const editsNode = (runs) => Object.assign(element("p", "", ...runs.map(editNode)), { dir: "auto" });
const correctionNode = (text) =>
  element("div", "difference", element("b", "", "Corrected"), editsNode(edits(tokens(wordsOf(text)), tokens(text.corrected))));

function differenceNode(text, base, example) {
  const name = data.systems[base.system][0];
  if (!DIFFERENCES.wording(text, base)) return element("div", "difference", `The same as ${name}.`);
  const listed = (label, items) => (items.length ? `${label} ${items.slice(0, 8).join(", ")}${items.length > 8 ? ` and ${count(items.length - 8)} more` : ""}.` : "");
  const quoted = (phrase) => `“${clipped(phrase, 60)}”`;
  const field = (triple) => fieldOf(example, triple)[0];
  const runs = edits(tokens(wordsOf(base)), tokens(wordsOf(text)));
  const changes = [
    DIFFERENCES.verdict(text, base) ? `${data.verdicts[base.verdict]} → ${data.verdicts[text.verdict]}.` : "the same verdict.",
    runs.every(([tag]) => !tag) ? "Only the spacing differs." : "",
    listed("Newly flagged:", without(phrasesOf(text), phrasesOf(base)).map(quoted)),
    listed("No longer flagged:", without(phrasesOf(base), phrasesOf(text)).map(quoted)),
    listed("Now says:", without(omittedBy(base), omittedBy(text)).map(field)),
    listed("Now omits:", without(omittedBy(text), omittedBy(base)).map(field)),
  ];
  return element("div", "difference", element("b", "", `Against ${name}: `), changes.filter(Boolean).join(" "), editsNode(runs));
}
