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

// VS Code shows no picture from an extension's own folder on its page, so they go into the text.
const inline = (_, name) => `data:image/png;base64,${fs.readFileSync(picture(name), 'base64')}`;
const readme = fs.readFileSync('README.md', 'utf8');
fs.writeFileSync('dist/README.md', readme.replace(/\.\.\/\.\.\/docs\/images\/([\w-]+\.png)/g, inline));
