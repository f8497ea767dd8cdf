// Drives `tend acp` with the protocol's official client library, which checks
// every message against the schema. The arguments are the editor's settings, as
// the manual gives them, and the name of a scene.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { Readable, Writable } = require("node:stream");
const { pathToFileURL } = require("node:url");

/** @type {{command: string, args: string[]}} */
const server = JSON.parse(process.argv[2]).agent_servers.tend;
const root = process.cwd();
const elsewhere = path.resolve("../outside");

/** @typedef {import("@agentclientprotocol/sdk").SessionUpdate} Update */

class Editor {
  /** @type {(Update & {sessionId: string})[]} */
  updates = [];
  /** @type {import("@agentclientprotocol/sdk").RequestPermissionRequest[]} */
  questions = [];
  /** @type {(question: object) => string | undefined | Promise<string | undefined>} */
  answer = () => "y";
  /** @type {(update: Update) => void} */
  onUpdate = () => {};
  log = "";

  /** @param {string[]} flags */
  static async start(...flags) {
    const acp = await import(pathToFileURL(require.resolve("@agentclientprotocol/sdk")).href);
    const editor = new Editor();
    editor.process = spawn(server.command, [...server.args, ...flags], { cwd: "/" });
    editor.process.stderr.on("data", (data) => (editor.log += data));
    editor.agent = acp
      .client({ name: "editor" })
      .onNotification("session/update", ({ params }) => {
        editor.updates.push({ ...params.update, sessionId: params.sessionId });
        editor.onUpdate(params.update);
      })
      .onRequest("session/request_permission", async ({ params }) => {
        editor.questions.push(params);
        const optionId = await editor.answer(params);
        return { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } };
      })
      .onRequest("elicitation/create", () => ({ action: "accept", content: { answer: "2" } }))
      .connect(acp.ndJsonStream(Writable.toWeb(editor.process.stdin), Readable.toWeb(editor.process.stdout))).agent;
    const hello = await editor.agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: { elicitation: { form: {} } } });
    assert.equal(hello.protocolVersion, acp.PROTOCOL_VERSION);
    return editor;
  }

  /** @param {string} cwd @param {object[]} mcpServers */
  async open(cwd = root, mcpServers = []) {
    return (await this.agent.request("session/new", { cwd, mcpServers })).sessionId;
  }

  /** @param {string} sessionId @param {(string | object)[]} blocks */
  async prompt(sessionId, ...blocks) {
    [this.updates, this.questions] = [[], []];
    const prompt = blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block));
    const { stopReason } = await this.agent.request("session/prompt", { sessionId, prompt });
    await new Promise(setImmediate); // the library hands on updates a moment after it reads them
    return stopReason;
  }

  /** @param {string} kind */
  all(kind) {
    return this.updates.filter((update) => update.sessionUpdate === kind);
  }

  /** @param {string} kind */
  said(kind = "agent_message_chunk") {
    return this.all(kind).reduce((text, update) => text + (update.content.text ?? ""), "");
  }

  /** The calls as they stand after all updates. */
  calls() {
    return this.all("tool_call").map((call) => Object.assign({}, ...this.updates.filter((update) => update.toolCallId === call.toolCallId)));
  }

  async quit() {
    this.process.stdin.end();
    assert.equal((await once(this.process, "close"))[0], 0, this.log);
  }
}

/** @param {string} name */
const content = (name) => fs.readFileSync(name, "utf8");
/** @param {string} name */
const uri = (name) => pathToFileURL(path.resolve(name)).href;
/** @param {{name: string, value: string}[]} env */
const everything = (env) => ({ name: "everything", command: process.execPath, args: [require.resolve("@modelcontextprotocol/server-everything/dist/index.js"), "stdio"], env });

/** @type {Record<string, (editor: Editor) => Promise<void>>} */
const scenes = {
  async work(editor) {
    const id = await editor.open();
    editor.answer = () => (assert.equal(content("a.txt"), "zero\none\n"), "y");
    assert.equal(await editor.prompt(id, "Change it"), "end_turn");
    assert.equal(editor.said(), "All done.\n\n> 1 file changed (+1 -1). /undo takes it back.\n\n");
    assert.deepEqual(editor.all("plan")[0].entries, [{ content: "Edit", priority: "medium", status: "pending" }]);
    const [, read, edit] = editor.calls();
    const place = [{ path: path.resolve("a.txt"), line: 2 }];
    const diff = [{ type: "diff", path: path.resolve("a.txt"), oldText: "zero\none\n", newText: "zero\ntwo\n" }];
    assert.deepEqual([read.kind, read.status, read.locations], ["read", "completed", place]);
    assert.deepEqual([edit.kind, edit.status, edit.locations, edit.content], ["edit", "completed", place, diff]);
    assert.deepEqual([editor.questions[0].toolCall.toolCallId, editor.questions[0].toolCall.content], [edit.toolCallId, diff]);
    assert.deepEqual(editor.questions[0].options.map((option) => option.kind), ["allow_once", "allow_always", "allow_always", "allow_always", "reject_once"]);

    await editor.prompt(id, "/diff");
    assert.match(editor.said(), /```diff\n[^]*\+two/);
    await editor.prompt(id, "/new");
    assert.match(editor.said(), /not available here/);
    await editor.prompt(id, "/undo\nall");
    assert.match(editor.said(), /takes --force and one turn/);
    await editor.prompt(id, "/undo");
    assert.match(editor.said(), /Undid turn .*tend acp/);
    assert.equal(content("a.txt"), "zero\none\n");

    editor.answer = () => "n";
    await editor.prompt(id, "Again");
    assert.match(editor.questions[0].toolCall.content[0].content.text, /^````diff\n[^]*\+```\\u202e/);
    assert.deepEqual(editor.calls().map((call) => call.status), ["failed", "completed"]);
    assert.match(editor.calls()[1].content[0].content.text, /The user answered: green/);
    await editor.quit();

    const later = await Editor.start();
    assert.deepEqual((await later.agent.request("session/list", { cwd: root })).sessions.map((s) => [s.sessionId, s.title]), [[id, "Change it"]]);
    await assert.rejects(later.agent.request("session/load", { sessionId: id.slice(0, 4), cwd: root, mcpServers: [] }), /no conversation/);
    for (let again = 0; again < 2; again++) {
      later.updates = [];
      await later.agent.request("session/load", { sessionId: id, cwd: root, mcpServers: [] });
      await new Promise(setImmediate);
      assert.deepEqual([later.said("user_message_chunk"), later.said()], ["Change itAgain", "All done.Stopped."]);
      assert.deepEqual(later.calls().map((call) => call.status), ["completed", "completed", "completed", "failed", "completed"]);
    }
    assert.equal(await later.prompt(id, "Go on"), "end_turn");
    await later.agent.request("session/delete", { sessionId: id });
    assert.deepEqual((await later.agent.request("session/list", {})).sessions, []);
    await assert.rejects(later.prompt(id, "Gone"), /not open/);
    await later.quit();
  },

  async modes(editor) {
    await assert.rejects(editor.open("relative"), /absolute/);
    await assert.rejects(editor.open(path.resolve("missing")), /not a folder/);
    const [here, there] = await Promise.all([editor.open(), editor.open(elsewhere)]);
    await assert.rejects(editor.agent.request("session/set_mode", { sessionId: here, modeId: "wild" }), /no mode/);
    await editor.agent.request("session/set_mode", { sessionId: here, modeId: "plan" });
    await editor.prompt(here, "Write");
    assert.match(editor.calls()[0].content[0].content.text, /error\[not_allowed\]/);
    await editor.agent.request("session/set_mode", { sessionId: here, modeId: "edits" });
    await editor.prompt(here, "Write");
    assert.deepEqual([editor.questions.length, content("new.txt")], [0, "here"]);
    await editor.prompt(there, "Write");
    assert.deepEqual([editor.questions.length, content("../outside/new.txt")], [1, "there"]);
    await assert.rejects(editor.prompt(there, "Fail"), /scripted/);
    await editor.quit();
    assert.match(editor.log, /^auto-approved: create new\.txt/m);
  },

  async cancel(editor) {
    const sessionId = await editor.open();
    const cancel = () => editor.agent.notify("session/cancel", { sessionId });
    /** @param {string} words @param {() => void} act */
    const upon = (words, act) => (editor.onUpdate = (update) => JSON.stringify(update.content ?? "").includes(words) && ((editor.onUpdate = () => {}), act()));
    upon("Thinking", cancel);
    assert.equal(await editor.prompt(sessionId, "Stall"), "cancelled");
    editor.answer = async () => void (await cancel());
    assert.equal(await editor.prompt(sessionId, "Write"), "cancelled");
    assert.deepEqual([editor.calls()[0].status, fs.existsSync("new.txt")], ["failed", false]);
    editor.answer = () => "y";
    upon("STARTED", cancel);
    assert.equal(await editor.prompt(sessionId, "Run"), "cancelled");
    await new Promise((resolve) => (upon("STARTED", resolve), editor.prompt(sessionId, "Run").catch(() => {})));
    await editor.quit();

    const killed = await Editor.start();
    await killed.agent.request("session/resume", { sessionId, cwd: root });
    killed.answer = () => (killed.process.kill("SIGKILL"), new Promise(() => {}));
    await Promise.all([assert.rejects(killed.prompt(sessionId, "Run")), once(killed.process, "close")]);
    const later = await Editor.start();
    await later.agent.request("session/load", { sessionId, cwd: root, mcpServers: [] });
    await new Promise(setImmediate);
    assert.deepEqual(later.calls().map((call) => call.status), ["failed", "failed", "failed", "failed"]);
    await later.quit();
  },

  async servers(editor) {
    const served = await editor.open(root, [everything([{ name: "FROM_EDITOR", value: "${kept}" }])]);
    const bare = await editor.open();
    const broken = await editor.open(root, [{ type: "http", name: "everything", url: "%zz", headers: [] }]);
    await editor.prompt(served, "Call");
    assert.match(editor.questions[0].toolCall.title, /everything.*cannot be undone/);
    assert.match(editor.calls()[0].content.at(-1).content.text, /"FROM_EDITOR": "\$\{kept\}"/);
    await editor.prompt(bare, "Call");
    assert.match(editor.calls()[0].content[0].content.text, /error\[invalid\]/);
    await editor.prompt(broken, "Call");
    await editor.quit();
  },

  async answers(editor) {
    editor.answer = () => "s";
    await editor.prompt(await editor.open(), "Touch");
    assert.equal(editor.questions.length, 1);
    await editor.quit();

    const later = await Editor.start();
    const sessionId = await later.open();
    later.answer = () => "u";
    await later.prompt(sessionId, "Touch and write");
    assert.deepEqual(later.questions.map((question) => question.toolCall.title), ["create three (+1 -0)"]);
    assert.deepEqual(later.all("current_mode_update").map((update) => update.currentModeId), ["undoable"]);
    await later.prompt(sessionId, "/rules");
    assert.match(later.said(), /allow command +touch\n +start in mode +undoable/);
    assert.equal((await later.agent.request("session/new", { cwd: root, mcpServers: [] })).modes.currentModeId, "ask");
    await later.agent.request("session/set_mode", { sessionId, modeId: "ask" });
    await later.prompt(sessionId, "/rules");
    assert.doesNotMatch(later.said(), /undoable/);
    await later.quit();
  },

  async commands(editor) {
    /** @type {string[][]} */
    const lists = [];
    editor.onUpdate = (update) => update.availableCommands && lists.push(update.availableCommands.map((command) => command.name));
    await editor.prompt(await editor.open(root, [everything([])]), "/help");
    const [first, second] = lists;
    assert.deepEqual(first.slice(-3), ["help", "custom:plan", "ship"]);
    assert.ok(second.includes("ship") && second.includes("mcp__everything__simple-prompt"), String(second));
    await editor.quit();
  },

  async context(editor) {
    const warned = new Promise((resolve) => (editor.onUpdate = (update) => /not trusted/.test(update.content?.text) && resolve()));
    const id = await editor.open();
    await warned;
    /** @param {string} address @param {string} text */
    const embedded = (address, text) => ({ type: "resource", resource: { uri: address, text } });
    await assert.rejects(editor.prompt(id, " "), /empty/);
    await assert.rejects(editor.prompt(id, { type: "image", mimeType: "image/png", data: "bm8=" }), /image/);
    await assert.rejects(editor.prompt(id, "x".repeat(10 << 20)), /limit is 10 MiB/);
    await editor.prompt(
      id,
      "Compare",
      { type: "resource_link", name: "linked", uri: uri("my notes.txt") },
      embedded(uri("a.txt"), content("a.txt")),
      embedded(uri("b.txt") + "#L2:3", "unsaved @a.txt"),
      embedded(uri(".env"), "KEY=unsaved-secret"),
      { type: "image", mimeType: "image/png", data: fs.readFileSync("dot.png", "base64") },
    );
    assert.match(editor.said(), /\.env was not attached/);
    await editor.quit();
  },
};

Editor.start()
  .then(scenes[process.argv[3]])
  .catch((error) => {
    console.error(error);
    process.exit(1);
  });
