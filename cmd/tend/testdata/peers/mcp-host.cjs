// Drives `tend mcp` with the official TypeScript client, which checks every
// structured result against its tool's output schema. The first argument is the
// host's configuration, as the manual gives it.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

/** @type {{command: string, args: string[]}} */
const server = JSON.parse(process.argv[2]).mcpServers.tend;
/** @type {string[]} */
const questions = [];
/** @type {() => Promise<string>} */
let answer = async () => "accept";

/** @param {string[]} flags */
async function connect(...flags) {
  const client = new Client({ name: "host", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
    questions.push(params.message);
    return { action: await answer() };
  });
  await client.connect(new StdioClientTransport({ command: server.command, args: [...server.args, ...flags], env: process.env }));
  return client;
}

/** @param {string} name */
const content = (name) => fs.readFileSync(name, "utf8");

/** @param {string} from @param {string} to */
const swap = (from, to) => ({ name: "edit", arguments: { path: "a.txt", edits: [{ old_string: from, new_string: to }] } });

/** @param {Client} client */
async function listsAndReads(client) {
  const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  for (const name of ["bash", "todo", "memory", "load_tools", "delegate"]) assert.equal(tools[name], undefined, name);
  assert.equal(tools.grep.annotations.readOnlyHint, true);
  assert.equal(tools.edit.annotations.readOnlyHint, false);
  assert.ok(Object.values(tools).every((tool) => tool.outputSchema.properties.text));

  const read = await client.callTool({ name: "read", arguments: { path: "a.txt" } });
  assert.equal(read.content[0].text, `a.txt#${read.structuredContent.tag}\n1|one\n`);
  assert.equal(read.structuredContent.text, read.content[0].text);
  assert.equal((await client.callTool({ name: "grep", arguments: { pattern: "one" } })).structuredContent.total, 1);
  assert.equal((await client.callTool({ name: "find", arguments: { pattern: "*.none" } })).structuredContent.total, 0);
  assert.match((await client.callTool({ name: "file_list" })).content[0].text, /a\.txt/);
  assert.equal((await client.callTool({ name: "read", arguments: { path: "dot.png" } })).content[1].mimeType, "image/png");

  for (const [name, args, code] of [
    ["bash", { command: "true" }, "not_allowed"],
    ["todo", { items: [] }, "invalid"],
    ["read", { file: "a.txt" }, "invalid"],
    ["read", { path: ".env" }, "private"],
  ]) {
    const failed = await client.callTool({ name, arguments: args });
    assert.ok(failed.isError && failed.content[0].text.startsWith(`error[${code}]: `), failed.content[0].text);
  }
  assert.deepEqual(questions, []);
}

/** @param {Client} client */
async function asksForEachCall(client) {
  for (const action of ["decline", "cancel"]) {
    answer = async () => action;
    assert.match((await client.callTool(swap("one", "two\x1b[2J"))).content[0].text, /^error\[denied\]/);
  }
  assert.match(questions[1], /edit a\.txt[^]*\n-one\n\+two\\x1b\[2J\n/);
  assert.equal(content("a.txt"), "one\n");

  answer = async () => (fs.writeFileSync("a.txt", "one, saved\n"), "accept");
  assert.match((await client.callTool(swap("one", "two"))).content[0].text, /^error\[stale\]/);
  await client.callTool({ name: "read", arguments: { path: "a.txt" } });

  const stop = new AbortController();
  answer = () => (stop.abort(), new Promise(() => {}));
  await assert.rejects(client.callTool(swap("one", "never"), undefined, { signal: stop.signal }));

  answer = async () => "accept";
  const edits = await Promise.all([client.callTool(swap("one", "two")), client.callTool(swap("saved", "kept"))]);
  assert.notEqual(edits[0].structuredContent.turn, edits[1].structuredContent.turn);
  assert.equal(content("a.txt"), "two, kept\n");
  assert.equal(questions.length, 6);
}

/** @param {Client} client */
async function cancelsACommand(client) {
  await client.listTools();
  const write = await client.callTool({ name: "write", arguments: { path: "a.txt", content: "blind\n" } });
  assert.match(write.content[0].text, /^error\[revision_required\]/, "another connection's reads count for nothing");

  const stop = new AbortController();
  const onprogress = async ({ message }) => {
    if (message !== "started") return;
    const read = await client.callTool({ name: "read", arguments: { path: "a.txt" } });
    stop.abort(`${message}, ${read.structuredContent.lines}`);
  };
  const endless = { name: "bash", arguments: { command: "echo started; sleep 600", timeout: 600 } };
  await assert.rejects(client.callTool(endless, undefined, { signal: stop.signal, onprogress }), /started, 1/);
  assert.equal((await client.callTool({ name: "bash", arguments: { command: "exit 4" } })).structuredContent.exit, 4);
}

async function main() {
  const first = await connect();
  await listsAndReads(first);
  await asksForEachCall(first);
  const second = await connect("--allow-command");
  await cancelsACommand(second);
  await Promise.all([first.close(), second.close()]);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
