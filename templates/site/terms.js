// Splits a query into the terms of the search data, as `retrieval/terms.py` and `compounds.py` do.
// The expressions, the stop words and the stems all come with that data.
/* exported Terms */
"use strict";

/**
 * @typedef {object} Language
 * @property {[string, string][]} stems Each word that the notes have, with its stem.
 * @property {string[]} stopWords
 * @property {Record<string, string>} plainLetters
 * @property {Record<string, string>} patterns
 */

class Terms {
  /** @param {Language} language */
  constructor({ stems, stopWords, plainLetters, patterns }) {
    /** @param {string} source */
    const everywhere = (source) => new RegExp(source, "gsu");
    this.stems = new Map(stems);
    this.stopWords = new Set(stopWords);
    this.plainLetters = plainLetters;
    this.compound = everywhere(patterns.compound);
    this.humps = everywhere(patterns.humps);
    this.marks = everywhere(patterns.marks);
    this.notProse = everywhere(patterns.notProse);
    this.stopCharacters = everywhere(patterns.stopCharacters);
    this.syllabic = everywhere(patterns.syllabic);
    this.unspaced = everywhere(patterns.unspaced);
    const word = `(?:(?!${patterns.unspaced}|${patterns.syllabic})[\\p{L}\\p{N}\\p{M}])+`;
    /** Matches a run of a script without spaces, or a word together with those that are joined to it. */
    this.tokens = everywhere(`${patterns.unspaced}|${patterns.syllabic}|[A-Za-z]#|${word}(?:[-_.]${word})*(?:\\+\\+)?`);
    this.particle = new RegExp(`^(?:${patterns.particle})$`, "u");
    this.particleAtEnd = new RegExp(`^(.{2,}?)들?(?:${patterns.particle})$`, "u");
    this.arabicArticle = new RegExp(`^(?:${patterns.arabicArticle})`, "u");
    this.arabicPrefixes = new RegExp(`^(?:${patterns.arabicPrefixes})`, "u");
    this.hebrewPrefixes = new RegExp(`^(?:${patterns.hebrewPrefixes})`, "u");
    /** @type {Map<string, string> | undefined} */
    this.stemsByBase = undefined;
  }

  /**
   * Returns the sets of terms that answer a query. A text must hold the whole of one of them.
   * @param {string} query
   */
  needs(query) {
    /** @type {string[][]} */
    const found = [];
    const rest = this.prose(query).replace(this.compound, (token) => {
      const whole = this.ofCompound(token);
      if (!whole.length) return token;
      found.push(whole);
      if (token.match(this.humps)?.every((part) => part.length > 1)) found.push(this.split(token));
      return " ";
    });
    found.push(...rest.split(/\s+/).filter((word) => word.length === 1).map((word) => this.characters(word)));
    return [...found.filter((need) => need.length), ...this.split(rest).map((term) => [term])];
  }

  /**
   * Returns all the terms that a text is found by.
   * @param {string} text
   */
  of(text) {
    const prose = this.prose(text);
    const compounds = (prose.match(this.compound) ?? []).flatMap((token) => this.ofCompound(token));
    return new Set([...this.split(prose), ...compounds, ...this.characters(prose)]);
  }

  /**
   * Returns a term for each Chinese character, since one alone may be a word.
   * @param {string} text
   */
  characters(text) {
    return [...(text.match(this.unspaced) ?? []).join("")].map((character) => `${character} `);
  }

  /** @param {string} text */
  isChinese(text) {
    return (text.match(this.unspaced) ?? []).join("").length * 10 > text.length;
  }

  /** @param {string} word */
  unaccented(word) {
    const bare = word.normalize("NFD").replace(this.marks, "").normalize("NFC");
    return [...bare].map((letter) => this.plainLetters[letter] ?? letter).join("");
  }

  /** @param {string} text */
  prose(text) {
    return text.replace(this.notProse, " ").normalize("NFKC");
  }

  /** @param {string} prose */
  split(prose) {
    const text = prose.replace(this.stopCharacters, " ");
    const spaced = text.replace(this.marks, "").replace(this.syllabic, " ").replace(this.unspaced, " ");
    return [
      ...(spaced.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => this.ofWord(word)),
      ...(text.match(this.unspaced) ?? []).flatMap((run) => pairs([...run])),
      ...(text.match(this.syllabic) ?? []).flatMap((run) => this.pieces(run)),
    ];
  }

  /**
   * @param {string} word
   * @returns {string[]}
   */
  ofWord(word) {
    if (/^\w+$/.test(word)) {
      const parts = (word.match(this.humps) ?? []).map((part) => part.toLowerCase());
      return parts.filter((part) => part.length > 1 && !this.stopWords.has(part)).map((part) => this.stem(part));
    }
    const bare = this.unaccented(word);
    if (!/^\w+$/.test(bare)) return this.readings(bare.toLowerCase().replaceAll("ς", "σ"));
    const stems = this.ofWord(bare);
    return stems.length ? stems : [word.toLowerCase()];
  }

  /** @param {string} token */
  ofCompound(token) {
    const words = token.replace(/\+\+$/, "").split(/[-_.]/);
    /** @param {string} word */
    const stem = (word) => this.stem(word.toLowerCase());
    return [
      ...words.filter((word) => (word.match(this.humps) ?? []).length > 1).map(stem),
      ...words.slice(1).map((word, at) => `${stem(words[at])} ${stem(word)}`),
      ...(token.match(/[^-_.]+[+#]$|^[B-HJ-Z]$/) ?? []).map((name) => name.toLowerCase()),
    ];
  }

  /**
   * Returns an Arabic or Hebrew word, and what it is without each prefix that it may have.
   * @param {string} word
   */
  readings(word) {
    const article = word.match(this.arabicArticle);
    if (article) return [word, word.slice(article[0].length)];
    const prefixes = word.match(word < "\u0600" ? this.hebrewPrefixes : this.arabicPrefixes)?.[0] ?? "";
    const longest = Math.max(0, Math.min(prefixes.length, word.length - 3));
    return Array.from({ length: longest + 1 }, (_, start) => word.slice(start));
  }

  /**
   * Returns the terms of a run of Korean, Thai or the like.
   * @param {string} run
   */
  pieces(run) {
    if (run < "\uac00") return pairs(run.match(/.\p{M}*/gu) ?? []);
    if (this.particle.test(run)) return [];
    const stem = pairs([...(run.match(this.particleAtEnd)?.[1] ?? run)]);
    return this.particle.test(run.slice(1)) ? [...stem, run[0]] : stem;
  }

  /**
   * Returns a word's stem. A word that no note has gets that of another of its forms, as `caching` of `cache`.
   * @param {string} word
   */
  stem(word) {
    const known = this.stems.get(word);
    if (known) return known;
    if (!this.stemsByBase) {
      this.stemsByBase = new Map();
      for (const [other, stem] of this.stems) {
        for (const base of bases(other)) {
          if (stem.length <= base.length) this.stemsByBase.set(base, stem);
        }
      }
    }
    const stems = bases(word).map((base) => this.stems.get(base) ?? this.stemsByBase?.get(base));
    return stems.find(Boolean) ?? word;
  }
}

/** @param {string[]} units */
function pairs(units) {
  return units.length > 1 ? units.slice(1).map((unit, at) => units[at] + unit) : units;
}

/**
 * Returns what an English word may be without its inflection, the likeliest first.
 * @param {string} word
 */
function bases(word) {
  const verb = word.match(/^(.*[aeiouy].*)(?:ed|ing)$/)?.[1];
  if (/..i(?:es|ed)$/.test(word)) return [`${word.slice(0, -3)}y`, word.slice(0, -1)];
  if (verb) return /([^aeiouls])\1$/.test(verb) ? [verb.slice(0, -1), verb] : [`${verb}e`, verb];
  if (/(?:[sxz]|[cs]h)es$/.test(word)) return [word.slice(0, -1), word.slice(0, -2)];
  return /[aeiouy].*[^su]s$/.test(word) ? [word.slice(0, -1)] : [word];
}
