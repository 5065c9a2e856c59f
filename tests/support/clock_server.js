// An MCP server with one tool, which waits on a timer and tells the time.
const tools = [{ name: "wait", inputSchema: { type: "object" } }];

async function answer(method) {
  if (method === "initialize") return { protocolVersion: "2025-06-18", capabilities: { tools: {} } };
  if (method === "tools/list") return { tools };
  const began = performance.now();
  await new Promise((done) => setTimeout(done, 25));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  const result = { now: new Date().toISOString(), waited: (performance.now() - began) / 1000 };
  return { content: [{ type: "text", text: JSON.stringify(result) }] };
}

require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await answer(method) }));
});
