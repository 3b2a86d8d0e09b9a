// Builds the card of one example.
// `view` may have the `terms` searched for, the test of which findings are `chosen`, and the `base` system to compare with.

const MOST_NOTES = 8;

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const kindOf = (finding) => data.kinds[finding.kind].title;
const findingKeys = (finding) => (faultKey(finding) === null ? [finding] : [finding, faultKey(finding)]);

function partNode({ text: words, triples, repeated, invented, findings: indexes }, text, example, view) {
  const findings = indexes.map((index) => text.findings[index]);
  const facts = triples.slice(0, MOST_NOTES).map((index) => factOf(example, index));
  if (triples.length > MOST_NOTES) facts.push(`and ${count(triples.length - MOST_NOTES)} more`);
  if (!invented && !repeated && !findings.length) {
    return facts.length ? explain(element("span", "backed", words), triples, ["Backed by", ...facts].join("\n")) : words;
  }
  const severity = findings[0]?.severity ?? (invented && "claim");
  const chosen = view.chosen && findings.some(view.chosen);
  const classes = [severity, invented && "invented", repeated && "repeated", chosen && "chosen"];
  const mark = element("mark", classes.filter(Boolean).join(" "), words);
  // The space between two findings has nothing of its own to say.
  if (!findings.length && !/[\p{L}\p{N}]/u.test(words)) return repeated ? mark : words;
  const tip = findings.map((finding) => `${capital(finding.severity)} (${kindOf(finding).toLowerCase()}). ${finding.reason}`);
  if (invented && !findings.length) tip.push(data.round);
  if (repeated) tip.push("Said before", ...facts);
  if (findings.length && data.training && !isReference(text.system)) {
    Object.assign(mark.dataset, { origin: findings[0].phrase, of: text.system });
    mark.role = "button";
    tip.push(origins.has(findings[0].phrase) ? "Click, or tap again, for the training pairs that say it." : "No training text says it.");
  }
  return explain(mark, [...triples, ...findings.flatMap(findingKeys)], tip.join("\n"));
}

function bodyNode(text, example, view) {
  const parts = partsOf(text);
  const body = element("p", "text");
  parts.forEach((part, place) => {
    body.append(partNode(part, text, example, view));
    if (part.repeated && parts[place - 1]?.repeated) body.lastChild.classList.add("continued");
  });
  if (!body.textContent.trim()) body.append(element("span", "empty", "No text"));
  return Object.assign(body, { dir: "auto" });
}

function findingNode(finding, view) {
  const chosen = view.chosen?.(finding) ? " chosen" : "";
  const words = element("q", "", element("bdi", "", clipped(finding.phrase, 80)));
  const note = element("div", `finding ${finding.severity}${chosen}`, element("b", "", kindOf(finding)), " ", words, " ", finding.reason);
  return explain(note, findingKeys(finding));
}

// Nodes for `shown`, and a fold that counts the `rest`.
function someNodes(shown, rest, node, label) {
  const summary = explain(element("summary", "", label), []);
  return [...shown.map(node), ...(rest.length ? [lazyDetails("more", summary, () => rest.map(node))] : [])];
}

// Errors are always spelt out, and so are the doubts that a filter asks for. Bare doubts need only their marks.
function findingNodes(text, view) {
  const chosen = view.chosen ? text.findings.filter(view.chosen) : [];
  const shown = [...new Set([...chosen, ...text.findings.filter((finding) => finding.severity === "error")])].slice(0, MOST_NOTES);
  const rest = without(text.findings, shown);
  const errors = rest.filter((finding) => finding.severity === "error").length;
  const more = (severity, number) => number && counted(number, shown.some((one) => one.severity === severity) ? `more ${severity}` : severity);
  const telling = errors || rest.some((finding) => finding.field !== undefined || view.chosen?.(finding));
  const label = [more("error", errors), more("doubt", rest.length - errors)].filter(Boolean).join(" and ");
  return someNodes(shown, telling ? rest : [], (finding) => findingNode(finding, view), label);
}

function omissionNodes(text, example) {
  const [required, optional] = [new Set(text.required), new Set(text.optional)];
  function omission(index) {
    const demand = required.has(index) ? "required" : optional.has(index) ? "optional" : "";
    const chip = element("span", `omitted ${demand}`, wording(fieldOf(example, index).map((part) => clipped(part, 90))));
    return explain(chip, [index], `Not said${demand && `, and ${demand}`}\n${factOf(example, index)}`);
  }
  const shown = [...new Set([...text.required, ...text.missing])].slice(0, MOST_NOTES);
  const rest = without(omittedBy(text), shown);
  const noun = rest.length === text.optional.length ? "optional field" : "more field";
  return someNodes(shown, rest, omission, `${counted(rest.length, noun)} left out`);
}

function textNode(text, example, view) {
  const [name, colour] = data.systems[text.system];
  const verdict = data.verdicts[text.verdict];
  const shares = `${percent(text.unsupported)} unsupported,\n${percent(text.coverage)} of facts said`;
  const figures = element("div", "figures", element("b", `verdict ${verdict}`, verdict), "\n", shares);
  if (text.parent !== null) figures.title = `PARENT ${text.parent}`;
  const content = element("div", "", bodyNode(text, example, view));
  if (text.fault) content.append(element("div", "finding error", text.fault));
  content.append(...findingNodes(text, view), ...omissionNodes(text, example));
  const others = colour === "reference" ? example.otherReferences : [];
  content.append(...someNodes([], others, (other) => element("p", "text", other), `${count(others.length)} more, not audited`));
  if (text.corrected) content.append(correctionNode(text));
  const base = example.texts.find((other) => other.system === view.base);
  if (base && base !== text && view.compares(text)) content.append(differenceNode(text, base, example));
  return element("div", `output ${colour}`, ...(name ? [element("span", "name", name)] : []), content, figures);
}

function cardNode(example, view = {}) {
  const texts = element("div", "texts", ...example.texts.map((text) => textNode(text, example, view)));
  const named = example.texts.some((text) => data.systems[text.system][0]);
  const classes = ["card", !named && "single", example.tree && "nested"].filter(Boolean).join(" ");
  return element("article", classes, factsNode(example, view), group(texts, `Texts of ${example.id}`));
}

function showCards(box, cards) {
  point(null);
  box.replaceChildren(...cards);
  for (const card of cards) reveal(card.querySelector(".fault.error") ?? card.querySelector(".fault"));
}
