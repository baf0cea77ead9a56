// The plumbing of purerf's protocol, for a tree library in JavaScript. It needs only Node.js.
// Require this file, and call serve(). docs/protocol.md has a whole program.

const readline = require("node:readline");

// Throw this in `fit` for a case that the library does not support.
class Declined extends Error {}

// `hello` is the reply to hello. `fit` takes a request as the protocol writes it, but with
// infinities as numbers. It returns an object with `predictions`, `model` or both, or a promise.
async function serve(hello, fit) {
  console.log = console.info = console.error; // Only replies may go to standard output.
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const reply = request.op === "hello" ? hello : await replyTo(request, fit);
    process.stdout.write(JSON.stringify(reply, asJson) + "\n");
  }
}

// A model to hand over. Each tree is a list of nodes, and `more` has further fields such as `bags`.
function modelOf({ features, labels }, trees, more = {}) {
  return { format: "purerf", version: 3, model: "imported", features, labels, trees, ...more };
}

async function replyTo(request, fit) {
  const read = (cell, at) =>
    typeof cell === "string" && request.features[at].kind === "numeric" ? Number(cell) : cell;
  const [rows, predict] = [request.rows, request.predict].map((all) => all.map((row) => row.map(read)));
  try {
    return await fit({ ...request, rows, predict });
  } catch (error) {
    return error instanceof Declined ? { declined: error.message } : { error: String(error) };
  }
}

// JSON.stringify would write a typed array as an object, and an infinity as null.
function asJson(_, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  return value === Infinity || value === -Infinity ? String(value) : value;
}

module.exports = { Declined, modelOf, serve };
