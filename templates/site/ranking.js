// Ranks the notes for a query, as `topics` in `retrieval/ranking.py` does, on the same counts of terms.
/* exported Library */
"use strict";

/**
 * @typedef {[length: number, keys: string, counts: string]} PackedBag The last two are in base64.
 *
 * @typedef {object} Card One language of one note, as `site/cards.py` describes it.
 * @property {string} note
 * @property {string} page
 * @property {string | null} tag
 * @property {string} language
 * @property {string} title
 * @property {string[]} standings
 * @property {string} noteClass
 * @property {string} date
 * @property {string | null} successor
 * @property {string[]} partialSuccessors
 * @property {string} summary
 * @property {string} reason
 * @property {{fragment: string, text: string}[]} ideas
 * @property {boolean} isChinese
 * @property {PackedBag} titleTerms
 * @property {PackedBag} terms
 *
 * @typedef {object} Hit
 * @property {Card} card
 * @property {Card} [replaces] The superseded hit for whose sake this one is listed.
 */

/** How often each term occurs in one text. */
class Bag {
  /** @param {PackedBag} packed */
  constructor([length, keys, counts]) {
    const bytes = atob(keys);
    const buffer = new Uint8Array(bytes.length);
    for (let at = 0; at < bytes.length; at++) buffer[at] = bytes.charCodeAt(at);
    this.length = length;
    this.keys = new Uint32Array(buffer.buffer);
    this.counts = atob(counts);
  }

  /** @param {number} key */
  count(key) {
    const at = this.keys.indexOf(key);
    return at < 0 ? 0 : this.counts.charCodeAt(at);
  }
}

/**
 * Returns a term's CRC-32, by which a bag knows it.
 * @param {string} term
 */
function keyOf(term) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(term)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

class Query {
  /**
   * @param {string} text
   * @param {Terms} terms
   */
  constructor(text, terms) {
    this.text = text;
    this.needs = terms.needs(text);
    this.keys = new Map(this.needs.flat().map((term) => [term, keyOf(term)]));
    /** @type {Map<string, number>} How telling each term is. The ranking finds that out. */
    this.weights = new Map();
  }

  /**
   * Returns those of the query's terms by which a text answers it.
   * @param {(term: string) => boolean} holds
   */
  met(holds) {
    return new Set(this.needs.filter((need) => need.every(holds)).flat());
  }

  /** @param {Set<string>} held The terms of a text. */
  weigh(held) {
    return [...this.met((term) => held.has(term))].reduce((sum, term) => sum + (this.weights.get(term) ?? 0), 0);
  }
}

class Library {
  /** @param {Language & {cards: Card[], weights: Record<string, number>}} data */
  constructor(data) {
    this.terms = new Terms(data);
    this.cards = data.cards;
    this.weights = data.weights;
    /** @type {Map<string, Card[]>} The languages of each note, the main one first. */
    this.editions = new Map();
    for (const card of this.cards) this.editions.set(card.note, [...(this.editions.get(card.note) ?? []), card]);
    /** @type {Map<PackedBag, Bag>} */
    this.bags = new Map();
    /** @type {Map<string, Set<string>>} */
    this.split = new Map();
  }

  /**
   * Returns the terms of a title or an alternative. Each keystroke asks for the same ones again.
   * @param {string} text
   */
  termsOf(text) {
    const terms = this.split.get(text) ?? this.terms.of(text);
    this.split.set(text, terms);
    return terms;
  }

  /**
   * Returns whether a word is too common to search for, or is one that some note has.
   * @param {string} word
   */
  isKnown(word) {
    const query = this.query(word);
    return !query.needs.length || this.cards.some((card) => this.met(card, query).size);
  }

  /** @param {string} text */
  query(text) {
    return new Query(text, this.terms);
  }

  /**
   * Returns a note in a language, or else in its main one.
   * @param {string | null} note
   * @param {string | null} tag
   */
  edition(note, tag) {
    const editions = this.editions.get(note ?? "");
    return editions?.find((card) => card.tag === tag) ?? editions?.[0];
  }

  /**
   * Returns those of the query's terms by which a note answers it.
   * @param {Card} card
   * @param {Query} query
   */
  met(card, query) {
    return query.met((term) => this.bag(card.terms).count(query.keys.get(term) ?? 0) > 0);
  }

  /**
   * Returns the notes that answer a query, the best first. Each answers in the query's script if it has that.
   * @param {Query} query
   * @param {boolean} withArchive
   */
  ranked(query, withArchive) {
    const everyone = this.cards.filter((card) => withArchive || !card.standings.includes("archived"));
    const isChinese = this.terms.isChinese(query.text);
    const alike = everyone.filter((card) => card.isChinese === isChinese);
    const others = everyone.filter((card) => card.isChinese !== isChinese);
    const answered = new Set(alike.map((card) => card.note));
    const scored = [...this.scored(others, query).filter(({ card }) => !answered.has(card.note)), ...this.scored(alike, query)];
    scored.sort((first, second) => second.score - first.score || (first.card.note < second.card.note ? -1 : 1));
    const seen = new Set();
    return scored.map(({ card }) => card).filter((card) => !seen.has(card.note) && seen.add(card.note));
  }

  /**
   * Puts before each superseded note those that replaced it, the latest first.
   * @param {Card[]} cards
   */
  successorsFirst(cards) {
    const own = new Map(cards.map((card) => [card.note, card]));
    /** @type {Map<string, Hit>} */
    const hits = new Map();
    for (const card of cards) {
      const chain = [card];
      let next = this.edition(card.successor, card.tag);
      while (next && !chain.includes(next)) {
        chain.unshift(next);
        next = this.edition(next.successor, card.tag);
      }
      for (const later of chain.filter(({ note }) => !hits.has(note))) {
        const hit = own.get(later.note);
        hits.set(later.note, hit ? { card: hit } : { card: later, replaces: card });
      }
    }
    return [...hits.values()];
  }

  /**
   * @param {Card[]} cards Those of one script.
   * @param {Query} query
   */
  scored(cards, query) {
    if (!cards.length) return [];
    const titles = this.bm25(cards.map((card) => this.bag(card.titleTerms)), query);
    const wholes = this.bm25(cards.map((card) => this.bag(card.terms)), query);
    const { title } = this.weights;
    query.weights = wholes.weights;
    return cards
      .map((card, at) => ({ card, score: (1 - title) * wholes.scores[at] + title * titles.scores[at] }))
      .filter(({ card }, at) => wholes.scores[at] && this.met(card, query).size);
  }

  /**
   * @param {Bag[]} bags
   * @param {Query} query
   */
  bm25(bags, query) {
    const { k1, b, fewestTexts } = this.weights;
    const size = Math.max(bags.length, fewestTexts);
    const average = bags.reduce((sum, bag) => sum + bag.length, 0) / bags.length || 1;
    const sums = bags.map(() => 0);
    /** @type {Map<string, number>} */
    const weights = new Map();
    let total = 0;
    for (const [term, key] of query.keys) {
      const counts = bags.map((bag) => bag.count(key));
      const weight = Math.log((size + 1) / (Math.max(counts.filter(Boolean).length, 1) + 0.5));
      counts.forEach((count, at) => {
        sums[at] += (weight * count * (k1 + 1)) / (count + k1 * (1 - b + (b * bags[at].length) / average));
      });
      weights.set(term, weight);
      total += weight;
    }
    return { weights, scores: sums.map((sum) => sum / (total || 1)) };
  }

  /** @param {PackedBag} packed */
  bag(packed) {
    const bag = this.bags.get(packed) ?? new Bag(packed);
    this.bags.set(packed, bag);
    return bag;
  }
}
