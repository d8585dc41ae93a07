// Adds to dist/ what the extension carries besides its code: the engine's wheel, the pictures and the README.
// AN_SOURCE names the repository, if this folder is a copy.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const source = path.resolve(process.env.AN_SOURCE ?? '../..');
const picture = (name) => path.join(source, 'docs/images', name);

for (const name of fs.readdirSync('dist').filter((it) => it.endsWith('.whl'))) fs.rmSync(`dist/${name}`);
const pip = ['-m', 'pip', 'wheel', '--quiet', '--no-deps', '--wheel-dir', 'dist', source];
const builders = [
  ['uv', ['build', '--quiet', '--wheel', '--out-dir', 'dist', source]],
  ['python3', pip],
  ['python', pip],
];
if (!builders.some(([program, args]) => spawnSync(program, args, { stdio: 'inherit' }).status === 0)) {
  throw new Error('The wheel was not built. That needs uv, or Python 3.11 or later with pip.');
}

for (const { media } of require('./package.json').contributes.walkthroughs.flatMap((it) => it.steps)) {
  fs.copyFileSync(picture(path.basename(media.image)), media.image);
}

// On an extension's page, VS Code shows only pictures that are on the web. Without an address, they are left out.
const address = process.env.AN_IMAGES_URL?.replace(/\/$/, '');
const placed = (_, label, name) => (address ? `![${label}](${address}/${name})\n\n` : '');
const readme = fs.readFileSync('README.md', 'utf8');
fs.writeFileSync('dist/README.md', readme.replace(/!\[(.*)\]\(\.\.\/\.\.\/docs\/images\/(.*)\)\r?\n\r?\n/g, placed));
