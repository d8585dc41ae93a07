// Builds dist/: the extension in one file, and the licences of all that went into it.

const fs = require('node:fs');
const esbuild = require('esbuild');

const { metafile } = esbuild.buildSync({
  entryPoints: ['src/extension.js'],
  outfile: 'dist/extension.js',
  bundle: true,
  minify: true,
  platform: 'node',
  external: ['vscode'],
  metafile: true,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
const notices = [...packages].sort().map((folder) => {
  const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `Bundled: ${folder.split('node_modules/').pop()}\n\n${fs.readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
fs.writeFileSync('dist/LICENSE.txt', [fs.readFileSync('../../LICENSE', 'utf8'), ...notices].join('\n\n'));
