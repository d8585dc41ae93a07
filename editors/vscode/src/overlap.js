// Leaves out what VS Code's own Markdown extension already offers, since VS Code would list both.

const vscode = require('vscode');

function builtIn() {
  return vscode.extensions.getExtension('vscode.markdown-language-features');
}

function isServed(document) {
  return builtIn()?.packageJSON.activationEvents.includes(`onLanguage:${document.languageId}`);
}

/** Middleware that keeps the locations that no other provider has. `command` asks them all, this one too. */
function onlyNew(command) {
  const asking = new Set();
  return async (document, position, ...rest) => {
    const next = rest.pop();
    const question = `${document.uri} ${position.line} ${position.character}`;
    if (asking.delete(question)) return [];
    const ours = [(await next(document, position, ...rest)) ?? []].flat();
    if (!ours.length || !isServed(document)) return ours;
    asking.add(question);
    try {
      const theirs = await vscode.commands.executeCommand(command, document.uri, position);
      return ours.filter((it) => !theirs.some((other) => overlaps(it, other)));
    } finally {
      asking.delete(question);
    }
  };
}

function overlaps({ uri, range }, other) {
  return `${uri}` === `${other.uri ?? other.targetUri}` && range.intersection(other.range ?? other.targetRange);
}

/** VS Code's own matches a heading by its letters in order, and gives up at a space. */
async function provideCompletionItem(document, position, context, token, next) {
  const list = await next(document, position, context, token);
  const isOn = vscode.workspace.getConfiguration('markdown', document).get('suggest.paths.enabled');
  if (list?.items && isOn && isServed(document)) {
    const isTheirs = ({ kind, label, filterText = '' }) =>
      kind === vscode.CompletionItemKind.Reference && hasInOrder(label, filterText);
    list.items = list.items.filter((it) => !isTheirs(it));
  }
  return list;
}

async function provideWorkspaceSymbols(query, token, next) {
  const symbols = await next(query, token);
  const isTheirs = (it) => vscode.workspace.getWorkspaceFolder(it.location.uri) && hasInOrder(it.name, query);
  return builtIn()?.isActive ? symbols?.filter((it) => !isTheirs(it)) : symbols;
}

function hasInOrder(text, letters) {
  let at = 0;
  return [...letters.toLowerCase()].every((it) => (at = text.toLowerCase().indexOf(it, at) + 1));
}

function withoutOverlap() {
  return {
    provideCompletionItem,
    provideDefinition: onlyNew('vscode.executeDefinitionProvider'),
    provideDocumentSymbols: (document, token, next) => (isServed(document) ? null : next(document, token)),
    provideReferences: onlyNew('vscode.executeReferenceProvider'),
    provideWorkspaceSymbols,
  };
}

module.exports = { withoutOverlap };
