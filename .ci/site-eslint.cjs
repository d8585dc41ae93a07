// The site's scripts are no modules, since a page that is opened from a folder cannot load one.
// They share their globals, and the type check reports every name that none of them defines.

const js = require("@eslint/js");

module.exports = [
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
  { rules: { ...js.configs.recommended.rules, "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
