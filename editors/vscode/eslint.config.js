// @ts-check
// Lints the files that tsconfig.json lists. Each of them turns on its own type check in its first line, since
// `checkJs` would also check the untyped files that they import.

const js = require('@eslint/js');
const { files } = require('./tsconfig.json');

module.exports = [
  { ignores: ['**/*.js', ...files.map((it) => `!${it}`)] },
  {
    files,
    languageOptions: { sourceType: 'commonjs' },
    // The type check knows Node's globals, and reports every other name that is not defined.
    rules: { ...js.configs.recommended.rules, 'no-undef': 'off', eqeqeq: 'error', 'prefer-const': 'error' },
  },
];
