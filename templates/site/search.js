// The form that searches the notes, or filters the rejected ideas.
"use strict";

const PAGE = 40;
const form = document.querySelector(".finder");
const [status, list, more, overview] = ["found", "results", "more", "overview"].map((name) =>
  document.getElementById(`an-${name}`),
);
const fields = ["q", "lifecycle", "class"].map((name) => form.elements[name]).filter(Boolean);
const title = document.title;
let loading;
let shown = PAGE;

/** The notes are large, and so are loaded only for someone who searches. */
function loadCards() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "cards.js", onerror: reject });
    script.onload = () => resolve(new Library(window.notes));
    document.head.append(script);
  });
  return loading;
}

function filledIn() {
  return Object.fromEntries(fields.map((field) => [field.name, field.value.trim()]));
}

async function show() {
  const asked = filledIn();
  const isAsked = Object.values(asked).some(Boolean);
  const library = isAsked ? await loadCards().catch(() => undefined) : undefined;
  if (JSON.stringify(asked) !== JSON.stringify(filledIn())) return; // Typing has gone on.
  const answer = library && new Answer(library, asked, list.dataset);
  const hits = answer?.hits ?? [];
  list.replaceChildren(...hits.slice(0, shown).map((hit) => answer.item(hit)));
  status.replaceChildren(...(answer?.status() ?? [isAsked ? say("not-loaded") : ""]));
  [list.hidden, overview.hidden, more.hidden] = [!isAsked, isAsked, hits.length <= shown];
  document.title = asked.q ? `${asked.q} · ${title}` : title;
  for (const link of document.querySelectorAll("a.language")) link.search = location.search;
}

async function readAddress() {
  const given = new URLSearchParams(location.search);
  for (const field of fields) field.value = given.get(field.name) ?? "";
  const left = history.state;
  shown = left?.shown ?? PAGE;
  await show();
  // The hits come too late for the browser to restore the reader's place by itself.
  if (left) {
    list.querySelectorAll("a")[left.link]?.focus({ preventScroll: true });
    scrollTo(0, left.top);
  }
}

form.addEventListener("input", () => {
  const given = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  history.replaceState(null, "", `${given}` ? `?${given}` : location.pathname);
  shown = PAGE;
  show();
});
form.addEventListener("focusin", () => loadCards().catch(() => {}), { once: true });
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await show();
  (list.querySelector("a") ?? status.querySelector("a"))?.focus();
});
list.addEventListener("click", (event) => {
  const link = [...list.querySelectorAll("a")].indexOf(event.target.closest("a"));
  history.replaceState({ shown, link, top: scrollY }, "");
});
more.addEventListener("click", async () => {
  shown += PAGE;
  await show();
  list.children[shown - PAGE]?.querySelector("a").focus();
});
document.addEventListener("keydown", (event) => {
  const stops = [fields[0], ...(list.firstChild ? list.querySelectorAll("li > a") : status.querySelectorAll("a"))];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && !list.hidden && stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (next && !event.isComposing) {
    event.preventDefault();
    next.focus();
  }
});
// A browser restores a form's old values after this script has run.
window.addEventListener("pageshow", readAddress);
