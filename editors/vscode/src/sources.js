// Shows the server the source files that have a tab. They stay out of the language client's own selector, which
// would bring completion, rename and the rest into every language.

const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const { provideCodeActions } = require('./lasting');
const RECORD_SIGNS = require('./record-signs.json');

/** VS Code gives SKILL.md, *.prompt.md and the like languages of their own. */
const MARKDOWN = [
  { scheme: 'file', language: 'markdown' },
  { scheme: 'file', pattern: '**/*.md' },
];
const NOTES = ['.agents/notes', '.agents/an.toml'];
const MOST_CHARACTERS = 500_000;
const PAUSE_MS = 200;

function areWanted() {
  return vscode.workspace.getConfiguration('an').get('sourceFiles') !== false;
}

class Sources {
  #client;
  /** @type {Map<vscode.TextDocument, number>} The version that the server has. */
  #sent = new Map();
  /** The projects whose providers are registered. */
  #roots = new Set();
  #queue = Promise.resolve();
  #timer;
  #lensesChanged = new vscode.EventEmitter();
  /** VS Code gives a hint only three dots under its first letters, and shows its message only there. */
  #underline = vscode.window.createTextEditorDecorationType({
    borderColor: new vscode.ThemeColor('editorInfo.foreground'),
    borderStyle: 'none none dashed',
    borderWidth: '1px',
  });
  #disposables = [this.#lensesChanged, this.#underline];

  /** @param client A language client that is running. */
  constructor(client) {
    this.#client = client;
    const ofMarkdown = client.getFeature('textDocument/codeLens').getAllProviders();
    this.#disposables.push(
      // The client tells only its own provider of the server's request to renew the lenses.
      ...ofMarkdown.map((it) => it.provider.onDidChangeCodeLenses(() => this.#lensesChanged.fire())),
      vscode.window.tabGroups.onDidChangeTabs(() => this.follow()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.follow()),
      vscode.workspace.onDidOpenTextDocument(() => this.follow()),
      vscode.workspace.onDidCloseTextDocument((it) => this.#close(it)),
      vscode.workspace.onDidChangeTextDocument((it) => this.#edited(it.document)),
      vscode.languages.onDidChangeDiagnostics(() => this.#markHints()),
    );
    this.follow();
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#sent.clear();
    for (const it of this.#disposables.splice(0)) it.dispose();
  }

  /** Resolves once the server has been sent all the typing. */
  flush() {
    for (const [document, version] of this.#sent) {
      if (document.version === version) continue;
      if (isSmallText(document)) {
        this.#sent.set(document, document.version);
        this.#notify('didChange', this.#client.code2ProtocolConverter.asChangeTextDocumentParams(document));
      } else {
        this.#close(document);
      }
    }
    return this.#queue;
  }

  #edited(document) {
    if (!this.#sent.has(document)) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), PAUSE_MS);
  }

  /** Extensions, this one too, open many documents that the user never sees. */
  follow() {
    const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map((it) => it.input));
    const shown = new Set(inputs.map((it) => `${it?.uri ?? it?.modified}`));
    for (const document of vscode.workspace.textDocuments) {
      if (!shown.has(`${document.uri}`)) this.#close(document);
      else if (!this.#sent.has(document)) this.#open(document);
    }
    this.#markHints();
  }

  #open(document) {
    const isSource = document.uri.scheme === 'file' && !vscode.languages.match(MARKDOWN, document);
    const root = isSource && projectOf(document.uri.fsPath);
    if (!root || !isSmallText(document)) return;
    this.#sent.set(document, document.version);
    this.#notify('didOpen', this.#client.code2ProtocolConverter.asOpenTextDocumentParams(document));
    if (!this.#roots.has(root)) this.#register(root);
    this.#lensesChanged.fire();
  }

  #close(document) {
    if (!this.#sent.delete(document)) return;
    this.#notify('didClose', this.#client.code2ProtocolConverter.asCloseTextDocumentParams(document));
  }

  /** A server that has ended is reported elsewhere. */
  #notify(name, params) {
    const send = () => this.#client.sendNotification(`textDocument/${name}`, params);
    this.#queue = this.#queue.then(send).catch(() => {});
  }

  #register(root) {
    this.#roots.add(root);
    const selector = { scheme: 'file', pattern: new vscode.RelativePattern(root, '**') };
    const convert = this.#client.protocol2CodeConverter;
    const { asCodeActionContextSync, asPosition, asRange } = this.#client.code2ProtocolConverter;
    const askAt = (name, document, position, token) =>
      this.#ask(name, document, { position: asPosition(position) }, token);
    const askForActions = async (document, range, context, token) => {
      const params = { range: asRange(range), context: asCodeActionContextSync(context) };
      return convert.asCodeActionResult((await this.#ask('codeAction', document, params, token)) ?? [], token);
    };
    this.#disposables.push(
      vscode.languages.registerCodeLensProvider(selector, {
        onDidChangeCodeLenses: this.#lensesChanged.event,
        provideCodeLenses: (document, token) =>
          this.#ask('codeLens', document, {}, token).then(convert.asCodeLenses),
      }),
      vscode.languages.registerHoverProvider(selector, {
        provideHover: (...place) => askAt('hover', ...place).then(convert.asHover),
      }),
      vscode.languages.registerDefinitionProvider(selector, {
        provideDefinition: (...place) => askAt('definition', ...place).then(convert.asDefinitionResult),
      }),
      vscode.languages.registerCodeActionsProvider(
        selector,
        { provideCodeActions: (...request) => provideCodeActions(...request, askForActions) },
        { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix, vscode.CodeActionKind.Refactor] },
      ),
    );
  }

  async #ask(name, document, rest, token) {
    await this.flush();
    if (!this.#sent.has(document)) return null;
    const convert = this.#client.code2ProtocolConverter;
    const params = { textDocument: convert.asTextDocumentIdentifier(document), ...rest };
    const method = `textDocument/${name}`;
    return this.#client
      .sendRequest(method, params, token)
      .catch((error) => this.#client.handleFailedRequest({ method }, token, error, null, false));
  }

  #markHints() {
    for (const editor of vscode.window.visibleTextEditors.filter((it) => this.#sent.has(it.document))) {
      const found = this.#client.diagnostics?.get(editor.document.uri) ?? [];
      const hints = found.filter((it) => it.severity === vscode.DiagnosticSeverity.Hint);
      const marks = hints.map(({ range, message }) => ({
        range,
        hoverMessage: new vscode.MarkdownString().appendText(message),
      }));
      editor.setDecorations(this.#underline, marks);
    }
  }
}

/** The nearest folder that has notes, within the file's repository; or its top, if that may have ADRs. */
function projectOf(file) {
  const has = (folder, name) => fs.existsSync(path.join(folder, name));
  for (let folder = path.dirname(file); path.basename(folder) !== '.git'; folder = path.dirname(folder)) {
    if (NOTES.some((it) => has(folder, it))) return folder;
    if (has(folder, '.git')) return RECORD_SIGNS.some((it) => has(folder, it)) ? folder : undefined;
    if (folder === path.dirname(folder)) break;
  }
  return undefined;
}

/** The text of a document in another encoding is not that of its file, so no edit could be planned on it. */
function isSmallText(document) {
  const size = document.offsetAt(new vscode.Position(document.lineCount, 0));
  const isUtf8 = (document.encoding ?? 'utf8').startsWith('utf8');
  return size <= MOST_CHARACTERS && isUtf8 && !/[\0\ufffd]/.test(document.getText());
}

module.exports = { MARKDOWN, NOTES, Sources, areWanted, projectOf };
