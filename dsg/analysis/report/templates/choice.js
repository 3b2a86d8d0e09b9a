// Which examples an address asks for, and in what order. counts.py counts the same for the summary's links.

const most = (texts, value) => Math.max(...texts.map(value));
const hasRepeated = (text) => partsOf(text).some((part) => part.repeated);

const FILTERS = {
  all: () => true,
  invented: (text) => partsOf(text).some((part) => part.invented),
  omitted: (text) => text.missing.length || text.optional.length,
  repeated: hasRepeated,
  clean: (text) => !text.missing.length && !text.findings.length && !hasRepeated(text),
  maps: (text, example) => data.maps[example.place],
};

// Higher keys come first.
const ORDERS = {
  worst: (texts) => most(texts, (text) => 2 * text.verdict + text.unsupported),
  errors: (texts) => most(texts, (text) => text.findings.filter((finding) => finding.severity === "error").length),
  unsupported: (texts) => most(texts, (text) => text.unsupported),
  coverage: (texts) => most(texts, (text) => -text.coverage),
  parent: (texts) => most(texts, (text) => -(text.parent ?? 2)),
  length: (texts) => most(texts, (text) => text.words),
  input: () => 0,
  gap(texts, example) {
    const faults = (text) => text.unsupported - text.coverage;
    return most(texts, faults) + most(outputsOf(example), (text) => -faults(text));
  },
};

function holds(example, texts, terms) {
  const strings = (example) => [example.id, example.triples, example.tree].flat(Infinity).filter((item) => typeof item === "string");
  example.folded ??= fold(strings(example).join("\n"));
  for (const text of texts) text.folded ??= fold(wordsOf(text));
  return terms.every((term) => example.folded.includes(term) || texts.some((text) => text.folded.includes(term)));
}

// What the cards need to know of a state.
function viewOf({ query = "", system, differ, against, ...state }) {
  const terms = [...fold(query).matchAll(/"([^"]+)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const asked = ["kind", "severity", "phrase"].filter((name) => state[name]);
  const chosen = asked.length ? (finding) => asked.every((name) => finding[name] === state[name]) : null;
  const compares = (text) => (system ? text.system === Number(system) : !isReference(text.system));
  const base = differ ? Number(against ?? (system === "0" ? 1 : 0)) : null;
  return { terms, chosen, compares, base, linked: true };
}

// One text must meet every filter, and one finding the kind, the severity and the phrase.
function choose(examples, state) {
  const { system, filter = "all", order = "worst", verdict, differ, id, relation, duplicates } = state;
  const { terms, chosen, compares, base } = viewOf(state);
  const twins = duplicates && new Set(data.duplicates?.[Number(duplicates) - 1]);
  const matches = [];
  let findings = 0;
  for (const example of examples) {
    if ((id && example.id !== id) || (twins && !twins.has(example.place))) continue;
    if (relation && !example.triples.some((triple) => triple[1] === relation)) continue;
    const other = differ && example.texts.find((text) => text.system === base);
    const compared = example.texts.filter(compares);
    const texts = compared.filter(
      (text) =>
        (!verdict || data.verdicts[text.verdict] === verdict) &&
        (!chosen || text.findings.some(chosen)) &&
        (!differ || (other && DIFFERENCES[differ](text, other))) &&
        FILTERS[filter](text, example),
    );
    if (!texts.length || (filter === "clean" && !compared.every(FILTERS.clean))) continue;
    if (terms.length && !holds(example, system ? texts : example.texts, terms)) continue;
    for (const text of chosen ? texts : []) findings += text.findings.filter(chosen).length;
    example.key = ORDERS[order](texts, example);
    matches.push(example);
  }
  return { matches: matches.sort((first, second) => second.key - first.key), findings };
}
