// Starts `murphy lsp` when the first model is opened.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function activate() {
  const command = workspace.getConfiguration("murphy").get("path", "murphy");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "murphy" }));
  client = new LanguageClient("murphy", "Murphy", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
