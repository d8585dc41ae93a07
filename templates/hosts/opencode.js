// Written by `an setup`, and removed by `an setup opencode --remove`. All that is said comes from `an`.
import { execFile } from "node:child_process";

export const AgentNotes = async ({ client, directory }) => {
  /** A hook that cannot run says nothing, and lets the edit through. */
  const run = (event, more) =>
    new Promise((resolve) => {
      const child = execFile("an", ["hook", "opencode", event], { timeout: 60_000 }, (_, printed) => {
        try {
          resolve(JSON.parse(printed));
        } catch {
          resolve({});
        }
      });
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ cwd: directory, ...more }));
    });
  /** A subagent has a context of its own, in the conversation of the session that the user started. */
  const ask = async (event, session, more) => {
    const parentOf = (id) => client.session.get({ path: { id } }).then(({ data }) => data?.parentID, () => undefined);
    let top = session;
    for (let parent; (parent = await parentOf(top)); ) top = parent;
    return run(event, { session_id: top, agent_id: top === session ? undefined : session, ...more });
  };
  const writes = (tool) => /^(write|edit|multiedit|patch|apply_patch)$/.test(tool);
  const greetings = new Map();
  /** By session, who is at work. A message that names nobody would go to the default agent, with its rights. */
  const working = new Map();

  return {
    "chat.message": async ({ sessionID, variant }, { message, parts }) => {
      working.set(sessionID, { agent: message.agent, model: message.model, variant });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const { text } = await ask("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (text) parts.push({ id: `${parts.at(-1).id}0`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await ask("PreCompact", sessionID);
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      if (!greetings.has(sessionID)) greetings.set(sessionID, ask("SessionStart", sessionID));
      const { text } = await greetings.get(sessionID);
      if (text) output.system.push(text);
    },
    "tool.execute.before": async ({ tool, sessionID }, output) => {
      if (!writes(tool)) return;
      const { refusal } = await ask("PreToolUse", sessionID, { tool_input: output.args });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (tool !== "read" && !writes(tool)) return;
      const { text } = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text) output.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      // An agent that was interrupted, or failed, is not sent back to work.
      if (event.type === "session.error") working.delete(id);
      const worker = working.get(id);
      if (event.type !== "session.idle" || !worker) return;
      working.delete(id);
      const { text } = await ask("Stop", id);
      if (text) await client.session.prompt({ path: { id }, body: { ...worker, parts: [{ type: "text", text }] } });
    },
  };
};
