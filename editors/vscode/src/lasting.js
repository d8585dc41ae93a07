// Keeps the commands in an open light-bulb menu alive.
//
// VS Code holds a command's arguments only until it next asks for actions, as it does when diagnostics arrive.
// A click after that ends in "Actual command not found". A command that takes no arguments is safe from this.

const vscode = require('vscode');

const MOST_COMMANDS = 200;

/** By request, with the one that was offered longest ago first. */
const registered = new Map();
let count = 0;

/** A command of no arguments that does the same as the one given. */
function lasting({ title, command, arguments: values = [] }) {
  const key = JSON.stringify([command, values]);
  const entry = registered.get(key) ?? register(() => vscode.commands.executeCommand(command, ...values));
  registered.delete(key);
  registered.set(key, entry);
  if (registered.size > MOST_COMMANDS) {
    const [[oldest, { registration }]] = registered;
    registration.dispose();
    registered.delete(oldest);
  }
  return { title, command: entry.id };
}

function register(run) {
  const id = `_agentNotes.action${count++}`;
  return { id, registration: vscode.commands.registerCommand(id, run) };
}

async function provideCodeActions(document, range, context, token, next) {
  const actions = await next(document, range, context, token);
  for (const action of actions ?? []) {
    if (action.command?.arguments) action.command = lasting(action.command);
  }
  return actions;
}

module.exports = { provideCodeActions };
