// Saves what a change has edited: byte for byte, and never with typing that the user has not agreed to save.

const vscode = require('vscode');
const { names, warn } = require('./messages');
const { openDocument } = require('./texts');

/** A language for which package.json turns off each of the settings below. */
const VERBATIM = 'agent-notes-verbatim';
const TIDYING = [
  'editor.codeActionsOnSave',
  'editor.formatOnSave',
  'files.insertFinalNewline',
  'files.trimFinalNewlines',
  'files.trimTrailingWhitespace',
];

/** `isDue` is asked at the last moment. */
async function saveVerbatim(document, isDue = () => true) {
  const { languageId } = document;
  // Only the active editor can be saved without formatting, but these settings go by language.
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const tidies = TIDYING.map((it) => settings.get(it)).some((it) => it === true || Object.keys(it ?? {}).length);
  if (tidies) await vscode.languages.setTextDocumentLanguage(document, VERBATIM);
  try {
    if (isDue()) await document.save();
  } finally {
    // This throws for a document with no tab, which closes once it is saved.
    if (tidies) await vscode.languages.setTextDocumentLanguage(document, languageId).then(undefined, () => {});
  }
}

async function offerToSave(uris) {
  const unsaved = () => uris.map(openDocument).filter((it) => it?.isDirty);
  const left = unsaved().map((it) => it.uri);
  if (!left.length) return;
  const [has, it] = left.length === 1 ? ['has', 'it is'] : ['have', 'they are'];
  const message = `${names(left)} ${has} unsaved changes of yours. The change is whole on disk once ${it} saved.`;
  if (!(await warn(message, 'Save'))) return;
  for (const document of unsaved()) await saveVerbatim(document);
}

module.exports = { offerToSave, saveVerbatim };
