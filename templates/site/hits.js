// What a page shows of the hits. A note's text only ever becomes text here, never markup.
/* exported Answer */
"use strict";

/** @type {Record<string, string | string[]>} */
const PHRASES = JSON.parse(document.getElementById("an-phrases")?.textContent ?? "{}");
const MOST_COMPLETIONS = 6;
const LONGEST_EXCERPT = 320;

/**
 * @param {string} name
 * @param {number} number
 */
function say(name, number = 0) {
  const phrase = PHRASES[name];
  return (typeof phrase === "string" ? phrase : phrase[Number(number !== 1)]).replace("{n}", number.toLocaleString("en"));
}

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The answer to one query and its filters. */
class Answer {
  /**
   * @param {Library} library
   * @param {{q: string, lifecycle?: string, class: string}} asked
   * @param {{finds: string, tag: string}} page Whether it finds `notes` or `ideas`, and in which language.
   */
  constructor(library, asked, page) {
    this.library = library;
    this.asked = asked;
    this.query = library.query(asked.q);
    this.tag = page.tag || null;
    this.findsIdeas = page.finds === "ideas";
    // The archive is ranked first, since each ranking leaves its weights in the query.
    this.archived = this.findsIdeas || asked.lifecycle ? 0 : this.notes("archived").length;
    /** @type {(Hit & {ideas?: Card["ideas"]})[]} */
    this.hits = this.findsIdeas ? this.ideas() : this.notes(asked.lifecycle ?? "");
  }

  /** @param {string} standing */
  notes(standing) {
    const { library, query } = this;
    /** @param {Hit} hit */
    const passes = ({ card }) =>
      (standing ? standing === "all" || card.standings.includes(standing) : !card.standings.includes("archived")) &&
      (!this.asked.class || card.noteClass === this.asked.class);
    if (!query.text) {
      const cards = [...library.editions.keys()].flatMap((note) => library.edition(note, this.tag) ?? []);
      return cards.map((card) => ({ card })).filter(passes);
    }
    const withArchive = !["", "implemented", "proposed", "rejected", "unknown"].includes(standing);
    const cards = library.ranked(query, withArchive).filter((card) => passes({ card }));
    return library.successorsFirst(cards.map((card) => this.inOwnLanguage(card))).filter(passes);
  }

  /**
   * A name in code is the same in every language, so a reader gets the page's own where that has it too.
   * @param {Card} card
   */
  inOwnLanguage(card) {
    const own = this.library.edition(card.note, this.tag) ?? card;
    return this.library.met(own, this.query).size >= this.library.met(card, this.query).size ? own : card;
  }

  /** Returns the rejected proposals, and each other note with those of its alternatives that match. */
  ideas() {
    const { library, query } = this;
    const weighed = this.notes("").flatMap(({ card }) => {
      if (card.standings.includes("rejected")) {
        const weight = query.weigh(library.met(card, query));
        return weight || !query.text ? [{ card, ideas: [], weight }] : [];
      }
      const weights = card.ideas.map((idea) => (query.text ? this.weigh(idea.text) : 0));
      const ideas = card.ideas.filter((_, at) => weights[at] || !query.text);
      return ideas.length ? [{ card, ideas, weight: Math.max(...weights) }] : [];
    });
    return weighed.sort((first, second) => second.weight - first.weight);
  }

  /** @param {string[]} texts */
  weigh(...texts) {
    return this.query.weigh(new Set(texts.flatMap((text) => [...this.library.termsOf(text)])));
  }

  /** Returns what the status line says: how many were found, or what to try instead. */
  status() {
    const found = this.hits.reduce((sum, hit) => sum + (hit.ideas?.length || 1), 0);
    const count = found ? say(this.findsIdeas ? "found-ideas" : "found-notes", found) : "";
    /** @type {(Node | string)[]} */
    const parts = [count || say(this.findsIdeas ? "no-ideas" : "no-hits")];
    const complete = this.findsIdeas ? found : this.withEveryWord();
    if (complete < found) parts.push(" ", say(complete ? "with-every-word" : "none-with-every-word", complete));
    if (this.archived) {
      parts.push(" ", this.linkTo({ lifecycle: "all" }, say(found ? "in-archive" : "only-in-archive", this.archived)));
    }
    const completions = this.completions();
    if (completions.length) {
      parts.push(` ${say("completions")}`);
      for (const [word, q] of completions) parts.push(" ", this.linkTo({ q }, word));
    } else if (!found && !this.archived) {
      parts.push(` ${say("try-other-words")}`);
    }
    return parts;
  }

  /** Returns how many hits answer each of the query's words. One word is enough to be listed. */
  withEveryWord() {
    const { library } = this;
    const spaced = this.query.text.replace(library.terms.unspaced, (run) => ` ${library.terms.split(run).join(" ")} `);
    const words = spaced.split(/[\s,/:;]+/).map((word) => library.query(word)).filter(({ needs }) => needs.length);
    if (words.length < 2) return this.hits.length;
    return this.hits.filter(({ card }) => words.every((word) => library.met(card, word).size)).length;
  }

  /**
   * Returns the words that a last word may be the start of, if no note has it, each with its query.
   * They are offered and not searched, since `Redis` is no way to ask for `redistribute`.
   */
  completions() {
    const { library, query } = this;
    const [, before, last] = query.text.match(/^(.*?)([\p{Script=Latin}\p{M}\d]{2,})$/su) ?? [];
    if (!last || library.isKnown(last)) return [];
    const start = library.terms.unaccented(last).toLowerCase();
    const words = [...library.terms.stems].filter(([word]) => word.startsWith(start) && word !== start);
    words.sort(([first], [second]) => second.length - first.length);
    // Of the words with one stem, the shortest stands for all.
    const shortest = [...new Map(words.map(([word, stem]) => [stem, word])).values()];
    shortest.sort((first, second) => first.length - second.length);
    const known = shortest.slice(0, 4 * MOST_COMPLETIONS).filter((word) => library.isKnown(word));
    return known.slice(0, MOST_COMPLETIONS).map((word) => [word, before + word]);
  }

  /**
   * @param {Record<string, string>} changes
   * @param {string} text
   */
  linkTo(changes, text) {
    const fields = Object.entries({ ...this.asked, ...changes }).filter(([, value]) => value);
    return element("a", { href: `?${new URLSearchParams(fields)}` }, text);
  }

  /** @param {Hit & {ideas?: Card["ideas"]}} hit */
  item({ card, replaces, ideas }) {
    const lang = card.language;
    const link = element("a", { href: card.page, lang }, ...this.marked(card.title));
    // Beside a rejected idea, `implemented` would read as said of the idea.
    const standings = card.standings.filter((word) => word !== "implemented" || !ideas?.length);
    const badges = standings.flatMap((word) => [element("span", { className: `badge ${word}` }, say(word)), " "]);
    const item = element("li", {}, link, element("small", {}, ...badges, `${card.noteClass} ${card.date}`));
    if (replaces) item.append(this.related("supersedes", [replaces.note], card));
    if (card.successor) item.append(this.related("superseded-by", [card.successor], card));
    else if (card.partialSuccessors.length) item.append(this.related("partly-superseded-by", card.partialSuccessors, card));
    if (ideas?.length) {
      item.prepend(element("span", { className: "quiet" }, say("lost-in")), " ");
      for (const { fragment, text } of ideas) {
        const href = `${card.page}#${fragment}`;
        item.append(element("a", { className: "idea", href, lang }, ...this.marked(this.excerpt(text))));
      }
      return item;
    }
    const idea = this.matchingIdea(card);
    const text = idea?.text ?? (card.reason || card.summary);
    const label = idea ? say("rejected-alternative") : card.reason && say("rejected-because");
    item.append(element("p", {}, element("b", {}, label), " ", element("span", { lang }, ...this.marked(this.excerpt(text)))));
    if (idea) link.setAttribute("href", `${card.page}#${idea.fragment}`);
    const unseen = idea || this.weigh(card.title, text) ? [] : this.wordsMet(card);
    if (unseen.length) {
      const marks = unseen.flatMap((word) => [" ", element("mark", {}, word)]);
      item.append(element("small", {}, say("further-down"), ...marks));
      // The browser scrolls to the word, where it finds that very form.
      link.setAttribute("href", `${card.page}#:~:text=${encodeURIComponent(unseen[0]).replaceAll("-", "%2D")}`);
    }
    return item;
  }

  /**
   * Returns the alternative that answers the query better than the note's own opening does.
   * @param {Card} card
   */
  matchingIdea(card) {
    const weights = card.ideas.map((idea) => this.weigh(card.title, idea.text));
    const best = Math.max(...weights);
    return best > this.weigh(card.title, card.summary) ? card.ideas[weights.indexOf(best)] : undefined;
  }

  /**
   * Returns the query's words that a note has.
   * @param {Card} card
   */
  wordsMet(card) {
    const met = this.library.met(card, this.query);
    return this.spans(this.query.text, met).map(([start, end]) => this.query.text.slice(start, end));
  }

  /**
   * @param {string} phrase
   * @param {string[]} notes
   * @param {Card} card
   */
  related(phrase, notes, card) {
    const others = notes.flatMap((note) => this.library.edition(note, card.tag) ?? []);
    const links = others.flatMap(({ page, language, title }) => [say("comma"), element("a", { href: page, lang: language }, title)]);
    return element("small", { className: "successor" }, `${say(phrase)} `, ...links.slice(1));
  }

  /**
   * Returns a long text's opening, and the place of its first match if that is further on.
   * @param {string} text
   */
  excerpt(text) {
    if (text.length <= LONGEST_EXCERPT) return text;
    /** @param {number} at */
    const boundary = (at) => at + Math.max(0, `${text} `.slice(at, at + 30).search(/[\s，。；]/));
    const [first] = this.spans(text, new Set(this.query.keys.keys()));
    const isFurtherOn = first && first[1] >= LONGEST_EXCERPT;
    const end = boundary(isFurtherOn ? first[1] + 120 : LONGEST_EXCERPT);
    const shown = isFurtherOn ? `${text.slice(0, boundary(100))} … ${text.slice(boundary(first[0] - 80), end)}` : text.slice(0, end);
    return end < text.length ? `${shown} …` : shown;
  }

  /** @param {string} written */
  marked(written) {
    const text = written.replaceAll("`", "");
    const held = this.library.termsOf(text);
    /** @type {(Node | string)[]} */
    const parts = [];
    let done = 0;
    for (const [start, end] of this.spans(text, this.query.met((term) => held.has(term)))) {
      parts.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
    return [...parts, text.slice(done)];
  }

  /**
   * Returns where a text has these terms: as whole words, or in a script without spaces as characters.
   * @param {string} text
   * @param {Set<string>} wanted
   */
  spans(text, wanted) {
    const { terms } = this.library;
    /** @type {[number, number][]} */
    const found = [];
    for (const { 0: token, index } of text.matchAll(terms.tokens)) {
      if (!token.match(terms.unspaced) && !token.match(terms.syllabic)) {
        if ([...this.library.termsOf(token)].some((term) => wanted.has(term))) found.push([index, index + token.length]);
        continue;
      }
      for (const term of [...wanted].map((term) => term.trim())) {
        for (let at = token.indexOf(term); at >= 0; at = token.indexOf(term, at + 1)) {
          found.push([index + at, index + at + term.length]);
        }
      }
    }
    /** @type {[number, number][]} */
    const joined = [];
    for (const [start, end] of found.sort((first, second) => first[0] - second[0])) {
      const last = joined.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else joined.push([start, end]);
    }
    return joined;
  }
}
