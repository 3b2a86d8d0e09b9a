// What the pointer and the keyboard reach: tips, the fields that light up, and groups that are one tab stop each.

const meanings = new WeakMap();
let pointed = null;
let isFirstTap = false;

// Makes a node a stop for the arrow keys. `keys` are the triples, paths and findings that it shares with others.
function explain(node, keys, tip) {
  meanings.set(node, { keys, tip });
  node.classList.add("stop");
  node.tabIndex = -1;
  return node;
}

// Tab reaches one stop of a group: the first, and later the one that was left.
function group(node, label) {
  node.classList.add("group");
  if (label) Object.assign(node, { role: "group", ariaLabel: label });
  node.querySelectorAll(".stop").forEach((stop, place) => (stop.tabIndex = place ? -1 : 0));
  return node;
}

// Firefox would make a box that scrolls one more tab stop, before the stops inside it.
const scroller = (className, content) => Object.assign(element("div", className, content), { tabIndex: -1 });

// A fold whose content is built when it first opens.
function lazyDetails(className, summary, content, open = false) {
  const details = element("details", className, summary);
  const fill = () => content().forEach((node) => details.append(node));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return Object.assign(details, { open });
}

// Says when a box hides columns.
const overflows = new ResizeObserver((entries) => {
  for (const box of new Set(entries.map((entry) => entry.target.closest(".scroll")))) {
    const wide = box.scrollWidth > box.clientWidth + 1;
    requestAnimationFrame(() => box.parentElement.classList.toggle("overflows", wide));
  }
});
const watchOverflow = (box) => [box, box.firstElementChild].forEach((node) => overflows.observe(node));

// Scrolls the data's own box to a field, and never the page.
function reveal(field) {
  const box = field?.closest(".fields");
  if (!box) return;
  const [inner, outer] = [field.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 3;
}

function light(source) {
  const keys = new Set(meanings.get(source).keys);
  const inData = source.closest(".facts");
  // Words light their fields, and fields their words. The parts of one finding light each other.
  const shares = (node, key) => keys.has(key) && (!node.closest(".facts") !== !inData || typeof key === "object");
  const stops = keys.size ? [...source.closest(".card").querySelectorAll(".stop")] : [];
  const lit = stops.filter((node) => meanings.get(node)?.keys.some((key) => shares(node, key)));
  for (const node of lit.length ? [source, ...lit] : []) node.classList.add("lit");
  if (!inData) reveal(lit.find((node) => node.matches(".fact, details:not([open]) > .branch") && node.checkVisibility()));
}

function placeTip() {
  const tip = byId("tip");
  tip.style.left = "0";
  const box = (pointed.box = pointed.node.getBoundingClientRect());
  const fitsBelow = box.bottom + tip.offsetHeight + 44 < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(box.left, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(4, fitsBelow ? box.bottom + 7 : box.top - tip.offsetHeight - 7)}px`;
}

function point(target) {
  for (const node of document.querySelectorAll(".lit")) node.classList.remove("lit");
  pointed?.node.removeAttribute("aria-describedby");
  const node = target?.closest(".stop");
  const meaning = meanings.get(node);
  pointed = meaning ? { node } : null;
  byId("tip").hidden = !meaning?.tip;
  if (!meaning) return;
  light(node);
  if (node.matches(".heat td")) lightLabels(node);
  // An open dialog covers everything outside it.
  (node.closest("dialog") ?? document.body).append(byId("tip"));
  byId("tip").textContent = meaning.tip ?? "";
  if (meaning.tip) node.setAttribute("aria-describedby", "tip");
  placeTip();
}

// A tip goes when its words move away, unless the keyboard has just scrolled to them.
function followScroll() {
  if (!pointed) return;
  const { top, bottom, left } = pointed.node.getBoundingClientRect();
  if (top === pointed.box.top && left === pointed.box.left) return;
  const inView = bottom > (pointed.node.closest("dialog") ? 0 : barHeight()) && top < innerHeight;
  if (inView && pointed.node.matches(":focus-visible")) placeTip();
  else point(null);
}

const barHeight = () => (getComputedStyle(byId("controls")).position === "sticky" ? byId("controls").offsetHeight : 0);

function nextStop(stop, key) {
  if (stop.matches(".heat td")) return nextCell(stop, key);
  const stops = [...stop.closest(".group").querySelectorAll(".stop")].filter((node) => node.checkVisibility());
  const at = stops.indexOf(stop);
  const places = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: stops.length - 1 };
  return key in places ? (stops[places[key]] ?? stop) : null;
}

function onKey(event) {
  // The first Escape closes only the tip, and not the dialog round it.
  if (event.key === "Escape" && !byId("tip").hidden) event.preventDefault();
  if (event.key === "Escape") return point(null);
  const stop = event.target;
  if (!stop.matches(".group .stop") || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const next = nextStop(stop, event.key);
  const pressed = stop.role === "button" && ["Enter", " "].includes(event.key);
  if (next || pressed) event.preventDefault();
  if (pressed) stop.click();
  next?.focus();
}

function onFocus({ target }) {
  if (target.matches(".group .stop")) {
    for (const stop of target.closest(".group").querySelectorAll('.stop[tabindex="0"]')) stop.tabIndex = -1;
    target.tabIndex = 0;
  }
  point(target);
}

document.addEventListener("pointerdown", ({ pointerType, target }) => (isFirstTap = pointerType === "touch" && target.closest(".stop") !== pointed?.node));
// Not `pointerover`, which also fires when the page moves under a pointer at rest.
document.addEventListener("pointermove", ({ target }) => (target.closest(".stop") ?? null) === (pointed?.node ?? null) || point(target));
document.addEventListener("pointerup", ({ target }) => point(target));
document.documentElement.addEventListener("pointerleave", (event) => event.pointerType === "touch" || point(null));
document.addEventListener("focusin", onFocus);
document.addEventListener("focusout", () => point(null));
document.addEventListener("keydown", onKey);
document.addEventListener("scroll", followScroll, { capture: true, passive: true });
addEventListener("resize", followScroll);
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${barHeight()}px`)).observe(byId("controls"));
document.querySelectorAll(".group").forEach((node) => group(node));
document.querySelectorAll(".scroll").forEach(watchOverflow);
