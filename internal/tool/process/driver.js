// Runs the code of node_eval. evalRequest in eval.go describes the protocol.
// The block keeps these names from the code.
{
  const { inspect } = require("node:util");
  const vm = require("node:vm");
  const inspector = new (require("node:inspector").Session)();
  inspector.connect();

  // Queued writes would arrive out of order, or after the mark.
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking(true);
  const write = process.stdout.write.bind(process.stdout);

  /** Moves the requests off standard input, so that neither the code nor its children wait there. */
  const takeInput = () => {
    if (process.platform === "win32") return process.stdin;
    const fs = require("node:fs");
    const fd = fs.openSync("/dev/fd/0", fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    fs.closeSync(0);
    fs.openSync("/dev/null");
    return new (require("node:net").Socket)({ fd, writable: false });
  };
  const requests = require("node:readline").createInterface({ input: takeInput() });

  /** Returns the value that the inspector describes, in an array so that nothing awaits it.
   * @param {import("node:inspector").Runtime.RemoteObject} remote
   * @returns {[unknown]} */
  const fetchValue = ({ objectId, value, unserializableValue }) => {
    if (objectId === undefined) return [unserializableValue ? vm.runInThisContext(unserializableValue) : value];
    const functionDeclaration = "(value) => { globalThis[Symbol.for('tend')] = value }";
    inspector.post("Runtime.callFunctionOn", { objectId, functionDeclaration, arguments: [{ objectId }] });
    inspector.post("Runtime.releaseObjectGroup", { objectGroup: "call" });
    return [globalThis[Symbol.for("tend")]];
  };

  /** @param {string} code */
  const compiles = (code) => {
    try {
      return Boolean(new vm.Script(`async () => {${code}\n}`));
    } catch {
      return false;
    }
  };

  /** The inspector's code cannot import, so it borrows this script's import(). Only
   * outside strings and comments does a stray # break the code.
   * @param {string} code */
  const withImports = (code) =>
    code.replace(/(?<![.\w$])import(?=\s*\()/g, (word, at) => (compiles(`${code.slice(0, at)}# ${code.slice(at)}`) ? word : "$import"));
  Object.defineProperty(globalThis, "$import", { value: (name, options) => import(name, options) });

  /** @type {() => void} */
  let interrupt = () => {};

  /** The inspector's REPL mode has top-level await, and lets a later call declare a name again.
   * @param {string} expression
   * @returns {Promise<unknown>} */
  const evaluate = (expression) =>
    new Promise((resolve, reject) => {
      interrupt = () => reject("interrupted");
      const begin = () =>
        inspector.post("Runtime.evaluate", { expression, replMode: true, awaitPromise: true, objectGroup: "call" }, (error, reply) => {
          if (error) return reject(error.message);
          const [value] = fetchValue(reply.exceptionDetails?.exception ?? reply.result);
          if (reply.exceptionDetails) reject(value);
          else Promise.resolve(value).then(resolve, reject);
        });
      vm.runInNewContext("begin()", { begin }, { breakOnSigint: true, filename: "node:driver" });
    });

  /** @param {unknown} error */
  const report = (error) => {
    const shown = typeof error === "string" ? error : inspect(error);
    write(`Uncaught ${shown.replace(/\n\s+at .*(node:|\[eval\]|\(<anonymous>\)).*?(?=( \{)?$)/gm, "")}\n`);
  };

  process.on("SIGINT", () => interrupt());
  process.on("uncaughtException", report);
  process.on("unhandledRejection", report);
  requests.on("close", () => process.exit());
  requests.on("line", async (line) => {
    const { code, mark } = JSON.parse(line);
    let status = 0;
    try {
      const isObject = /^\s*\{[^]*\}\s*$/.test(code) && compiles(`(${code})`);
      const value = await evaluate(`${withImports(isObject ? `(${code})` : code)}\n//# sourceURL=call`);
      if (value !== undefined) write(inspect(value, { depth: 4, maxStringLength: null }) + "\n");
    } catch (error) {
      status = 1;
      report(error);
    }
    setImmediate(() => write(`\n${mark} ${status}\n`));
  });
}
