// Puts a wheel into a new virtual environment, through uv or Python.

const { spawn } = require('node:child_process');
const path = require('node:path');
const vscode = require('vscode');
const { inEnvironment, locate } = require('./locate');

const PYTHONS = ['python3', 'python', 'py', 'python3.15', 'python3.14', 'python3.13', 'python3.12', 'python3.11'];
const IS_NEW_ENOUGH = 'import sys; sys.exit(sys.version_info < (3, 11))';
const MOST_LINES = 4;

/** Never a workspace's own. */
function find(name) {
  return locate([name], [], (vscode.workspace.workspaceFolders ?? []).map((it) => it.uri.fsPath))?.[0];
}

/**
 * @param job `{ wheel, folder, signal, say, log }`. `say` gets each stage's name, and `log` all that is printed.
 * @param uv The program, or undefined to use Python.
 */
async function install(job, uv) {
  const python = inEnvironment(job.folder, 'python');
  job.say('making an environment');
  if (uv) await run(job, uv, 'venv', '--no-project', '--python', '>=3.11', job.folder);
  else await run(job, await findPython(job), '-m', 'venv', job.folder);
  job.say('downloading the libraries');
  if (uv) await run(job, uv, 'pip', 'install', '--python', python, job.wheel);
  else await run(job, python, '-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', job.wheel);
  job.say('checking');
  await run(job, inEnvironment(job.folder, 'an'), '--version');
}

async function findPython(job) {
  for (const python of PYTHONS.map(find).filter(Boolean)) {
    try {
      await run(job, python, '-c', IS_NEW_ENOUGH);
      return python;
    } catch {
      job.signal.throwIfAborted();
    }
  }
  throw new Error('it needs uv, or Python 3.11 or later, and found neither. Install one of them and try again.');
}

/** Rejects with the end of what the program printed, which is where it names the cause. */
function run({ folder, signal, log }, program, ...args) {
  log([program, ...args].join(' '));
  return new Promise((resolve, reject) => {
    // Not in the workspace, whose files could stand in for a module or name another package index.
    const options = { cwd: path.dirname(folder), signal, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true };
    const child = spawn(program, args, options);
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        printed += text;
        log(text.trimEnd());
      });
    }
    child.on('error', reject);
    child.on('close', (code) => {
      const end = printed.trim().split(/\s*\n\s*/).slice(-MOST_LINES).join(' ');
      if (code === 0) resolve();
      else reject(new Error(`${path.basename(program)} ended with ${code ?? 'a signal'}${end && `: ${end}`}`));
    });
  });
}

module.exports = { find, install };
