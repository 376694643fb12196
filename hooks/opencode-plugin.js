// Written by vault-tool; `vault-tool install opencode` writes it again.
// It passes OpenCode's events to `vault-tool hook`, in the form that Claude Code gives them.
import { spawn } from "node:child_process"

const COMMAND = ["vault-tool", "hook"]
const TIMEOUT_MS = 30_000
const BROKEN = "vault-tool is broken. Run: vault-tool doctor --fix"
const HOOKED_TOOLS = ["bash", "read", "write", "edit", "multiedit", "apply_patch"]
const OUR_SEARCH = "vault-tool_search"

// Resolves to the hook's answer. It never rejects, so that no fault of ours stops a conversation.
function runHook(event) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true }
    const hook = spawn(COMMAND[0], COMMAND.slice(1), options)
    let printed = ""
    hook.stdout.on("data", (data) => (printed += data))
    hook.on("error", () => resolve(null))
    hook.on("close", (code) => resolve(code === 0 ? printed : null))
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify(event))
  })
    .then((printed) => (printed === null ? { systemMessage: BROKEN } : JSON.parse(printed || "{}")))
    .catch(() => ({ systemMessage: BROKEN }))
}

export const VaultTool = async ({ client, directory }) => {
  const parents = new Map() // the conversation of each subagent
  const started = new Set()
  const replies = new Map()
  const notesForCalls = new Map() // a call takes text only once it has run
  const endingTurns = new Set()

  async function send(name, sessionID, fields = {}) {
    const parent = parents.get(sessionID)
    const who = parent ? { session_id: parent, agent_id: sessionID } : { session_id: sessionID }
    const event = { client: "opencode", hook_event_name: name, cwd: directory, ...who, ...fields }
    const answer = await runHook(event)
    if (answer.systemMessage) {
      client.tui.showToast({ body: { message: answer.systemMessage, variant: "info" } }).catch(() => {})
    }
    return answer.hookSpecificOutput ?? {}
  }

  async function notesForMessage(sessionID, prompt) {
    const isSubagent = parents.has(sessionID)
    const answers = []
    if (!started.has(sessionID)) {
      started.add(sessionID)
      answers.push(await send(isSubagent ? "SubagentStart" : "SessionStart", sessionID))
    }
    if (!isSubagent) answers.push(await send("UserPromptSubmit", sessionID, { prompt }))
    return answers.map((answer) => answer.additionalContext).filter(Boolean)
  }

  async function endTurn(sessionID) {
    const ending = send("Stop", sessionID, { last_assistant_message: replies.get(sessionID) })
    replies.delete(sessionID)
    endingTurns.add(ending)
    await ending
    endingTurns.delete(ending)
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const notes = await notesForMessage(sessionID, typed.map((part) => part.text).join("\n"))
      if (notes.length === 0 || parts.length === 0) return
      const id = `${parts.at(-1).id}v` // parts are sorted by their ids
      const text = notes.join("\n")
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!HOOKED_TOOLS.includes(tool)) return
      const answer = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
      if (answer.additionalContext) notesForCalls.set(callID, answer.additionalContext)
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const call = { tool_name: tool, tool_input: args }
      const notes = [notesForCalls.get(callID)]
      notesForCalls.delete(callID)
      if (tool === "bash" && result?.metadata?.exit) {
        const answer = await send("PostToolUseFailure", sessionID, { ...call, error: result.output })
        notes.push(answer.additionalContext)
      } else if (tool === OUR_SEARCH || (tool === "bash" && args?.command?.includes("vault"))) {
        await send("PostToolUse", sessionID, call) // a search opens the recall gate
      }
      for (const note of notes.filter(Boolean)) result.output += `\n\n${note}`
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (!parents.has(sessionID)) replies.set(sessionID, text)
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        const { id, parentID } = properties.info
        parents.set(id, parents.get(parentID) ?? parentID)
      } else if (type === "session.compacted") {
        started.delete(properties.sessionID) // so that the next message brings the briefing again
        await send("PostCompact", properties.sessionID)
      } else if (type === "session.idle" && !parents.has(properties.sessionID)) {
        await endTurn(properties.sessionID)
      }
    },

    // OpenCode waits for this before it exits, but not for the handler of an event.
    dispose: async () => {
      await Promise.all(endingTurns)
      for (const sessionID of started) {
        if (!parents.has(sessionID)) await send("SessionEnd", sessionID)
      }
    },
  }
}
