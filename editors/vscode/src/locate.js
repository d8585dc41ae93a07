// Finds the `an` command.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const WINDOWS = process.platform === 'win32';
const SCRIPTS = WINDOWS ? 'Scripts' : 'bin';

/**
 * The command line that runs `an`, or undefined.
 * @param {string[]} configured The `an.command` setting. If it is set, nothing else is tried.
 * @param {string[]} trusted The workspace folders whose programs may be run.
 * @param {string[]} barred The workspace folders whose programs may not, even where PATH leads into them.
 * @param {string[]} failed The programs to pass over.
 */
function locate(configured, trusted, barred, failed = []) {
  const [program = 'an', ...args] = configured;
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), ...userFolders()];
  const candidates = /[\\/]/.test(program)
    ? spelledOut(program, trusted)
    : [...folders, ...trusted.map((it) => path.join(it, '.venv', SCRIPTS))]
        .filter((it) => it && path.isAbsolute(it))
        .map((it) => path.join(it, program));
  const found = candidates.flatMap((it) => (WINDOWS ? [`${it}.exe`, it] : it))
    .filter((it) => !failed.includes(it))
    .find((it) => isProgram(it) && (path.isAbsolute(program) || !barred.some((folder) => holds(folder, it))));
  return found && [found, ...args];
}

/** Whether a program is in a folder, as it is spelled or through symlinks. A home folder's own tools do not count. */
function holds(folder, program) {
  const real = (file) => (fs.existsSync(file) ? fs.realpathSync.native(file) : file);
  const isBelow = (above, file) => {
    const steps = path.relative(above, file);
    return steps.split(path.sep)[0] !== '..' && !path.isAbsolute(steps);
  };
  const spellings = [program, real(path.dirname(program)), real(program)];
  const isInside = spellings.some((file) => isBelow(folder, file) || isBelow(real(folder), file));
  return isInside && !isBelow(real(folder), real(os.homedir()));
}

function spelledOut(program, trusted) {
  const expanded = program.replace(/^~(?=[\\/])/, () => os.homedir());
  return path.isAbsolute(expanded) ? [expanded] : trusted.map((it) => path.join(it, expanded));
}

/** Where uv, pipx and `pip install --user` put programs. An editor started from a dock has a bare PATH. */
function userFolders() {
  const { UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, APPDATA } = process.env;
  const home = os.homedir();
  const pythons = WINDOWS ? path.join(APPDATA ?? home, 'Python') : path.join(home, 'Library', 'Python');
  const versions = fs.existsSync(pythons) ? fs.readdirSync(pythons).sort().reverse() : [];
  return [
    UV_TOOL_BIN_DIR,
    PIPX_BIN_DIR,
    XDG_BIN_HOME,
    path.join(home, '.local', 'bin'),
    ...versions.map((it) => path.join(pythons, it, SCRIPTS)),
    ...(process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : []),
  ];
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Where a virtual environment has a program. */
function inEnvironment(folder, name) {
  return path.join(folder, SCRIPTS, WINDOWS ? `${name}.exe` : name);
}

module.exports = { inEnvironment, locate };
