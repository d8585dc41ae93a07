// The first page's search. A note's text only ever becomes text here, never markup.
"use strict";

const PAGE = 40;
const CHINESE = /[\u3040-\u30ff\u3400-\u9fff]/;
const form = document.querySelector(".finder");
const [status, list, more, overview] = ["found", "results", "more", "overview"].map((name) =>
  document.getElementById(`an-${name}`),
);
const fields = ["q", "lifecycle", "class"].map((name) => form.elements[name]);
let loading;
let shown = PAGE;

/** The notes are large, and so are loaded only for someone who searches. */
function loadCards() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "cards.js", onerror: reject });
    script.onload = () => resolve(window.cards.map(prepared));
    document.head.append(script);
  });
  return loading;
}

/** Returns the text in lower case and without accents. */
function folded(text) {
  return text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

function prepared(card) {
  const ideas = card.alternatives.map(folded);
  return { ...card, lowerTitle: folded(card.title), ideas, words: folded(`${card.words} ${card.reason}`) };
}

/** Chinese has no spaces, so a long run of it is looked for two characters at a time. */
function termsOf(query) {
  const words = query.toLowerCase().match(/[\u3040-\u30ff\u3400-\u9fff]+|(?:(?![\u3040-\u9fff])[\p{L}\p{N}_])+/gu) ?? [];
  const pairs = (run) => Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2));
  return [...new Set(words.flatMap((word) => (CHINESE.test(word) && word.length > 2 ? pairs(word) : [stem(word)])))];
}

function stem(word) {
  return word.length > 4 ? word.replace(/(?<=.{4})(ing|ed|es|s)$/, "") : word;
}

function search(cards, terms, wantsChinese) {
  const holders = (term) => cards.filter((card) => card.lowerTitle.includes(term) || card.words.includes(term)).length;
  const weights = terms.map((term) => Math.log(1 + cards.length / Math.max(holders(term), 1)));
  const whole = weights.reduce((sum, weight) => sum + weight, 0) || 1;
  const share = (text) => terms.reduce((sum, term, at) => sum + (text.includes(term) ? weights[at] : 0), 0) / whole;
  const best = new Map();
  for (const card of cards) {
    const anywhere = share(`${card.lowerTitle} ${card.words}`);
    if (terms.length && anywhere < (terms.length > 2 ? 0.5 : 0.99)) continue;
    const [inTitle, inIdeas] = [share(card.lowerTitle), card.ideas.map(share)];
    const inIdea = Math.max(0, ...inIdeas);
    const hit = {
      card,
      score: 2 * anywhere + 2 * inTitle + inIdea + share(folded(`${card.summary} ${card.reason}`)) / 2,
      idea: inIdea > 0.5 && inIdea > inTitle + 0.4 ? card.alternatives[inIdeas.indexOf(inIdea)] : undefined,
      fits: card.language.startsWith("zh") === wantsChinese,
    };
    const other = best.get(card.note);
    if (!other || (hit.fits && !other.fits)) best.set(card.note, hit);
  }
  return successorsFirst([...best.values()].sort((first, second) => second.score - first.score), best);
}

function successorsFirst(hits, byNote) {
  const ordered = new Set();
  const place = (hit, seen) => {
    const later = byNote.get(hit.card.successor);
    if (later && !seen.includes(later)) place(later, [...seen, hit]);
    ordered.add(hit);
  };
  hits.forEach((hit) => place(hit, [hit]));
  return [...ordered];
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function marked(text, terms) {
  const plain = text.replaceAll("`", "");
  if (!terms.length) return [plain];
  const parts = plain.split(new RegExp(`(${terms.join("|")})`, "iu"));
  return parts.map((part, at) => (at % 2 ? element("mark", "", part) : part));
}

function item({ card, idea }, terms) {
  const link = element("a", "", ...marked(card.title, terms));
  link.href = card.page + (idea ? `#${encodeURIComponent(card.alternativesAt)}` : "");
  const standing = card.successor ? "superseded" : card.lifecycle;
  const label = idea ? "Rejected alternative: " : card.reason ? "Rejected: " : "";
  const facts = element("small", "", element("span", `badge ${standing}`, standing), ` ${card.noteClass} ${card.date}`);
  const text = element("p", "", element("b", "", label), ...marked(idea ?? (card.reason || card.summary), terms));
  return Object.assign(element("li", "", link, facts, text), { lang: card.language });
}

async function show() {
  const [query, lifecycle, noteClass] = fields.map((field) => field.value.trim());
  const isAsked = Boolean(query || lifecycle || noteClass);
  const cards = isAsked ? await loadCards().catch(() => undefined) : [];
  if (query !== fields[0].value.trim()) return; // Typing has gone on.
  const passes = (card) =>
    (lifecycle ? [card.lifecycle, "all"].includes(lifecycle) : card.lifecycle !== "archived") &&
    (!noteClass || card.noteClass === noteClass);
  const terms = termsOf(folded(query));
  const hits = query && !terms.length ? [] : search((cards ?? []).filter(passes), terms, CHINESE.test(query));
  list.replaceChildren(...hits.slice(0, shown).map((hit) => item(hit, [...termsOf(query), ...terms])));
  const found = `${hits.length || "No"} note${hits.length === 1 ? "" : "s"}${lifecycle ? "" : ", the archive aside"}.`;
  status.textContent = !cards ? "The notes could not be loaded." : isAsked ? found : "";
  [list.hidden, overview.hidden, more.hidden] = [!isAsked, isAsked, hits.length <= shown];
}

function readAddress() {
  const given = new URLSearchParams(location.search);
  for (const field of fields) field.value = given.get(field.name) ?? "";
  show();
}

form.addEventListener("input", () => {
  const given = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  history.replaceState(null, "", `${given}` ? `?${given}` : location.pathname);
  shown = PAGE;
  show();
});
form.addEventListener("focusin", () => loadCards().catch(() => {}), { once: true });
form.addEventListener("submit", (event) => {
  event.preventDefault();
  list.querySelector("a")?.focus();
});
more.addEventListener("click", async () => {
  shown += PAGE;
  await show();
  list.children[shown - PAGE]?.querySelector("a").focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !form.contains(event.target)) {
    event.preventDefault();
    fields[0].focus();
  }
  const stops = [fields[0], ...list.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && !list.hidden && stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (next && !event.isComposing) {
    event.preventDefault();
    next.focus();
  }
});
// A browser restores a form's old values after this script has run.
window.addEventListener("pageshow", readAddress);
