// Larkspur Backup's CRM: an MCP server on stdio, for Node 22.13 or later. Usage: node crm.mjs DATABASE_FILE
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";

const db = new DatabaseSync(process.argv[2]);
db.exec("PRAGMA busy_timeout = 5000");

function one(missing, query, ...values) {
  const row = db.prepare(query).get(...values);
  if (!row) throw new Error(missing);
  return row;
}

const tools = {
  find_contact: {
    description: "A contact and their tickets, by email.",
    reads: true,
    properties: { email: { type: "string" } },
    required: ["email"],
    run({ email }) {
      const contact = one("No such contact.", "SELECT * FROM contacts WHERE email = lower(?)", email.trim());
      const tickets = db.prepare("SELECT id, team, summary, status FROM tickets WHERE contact_id = ?").all(contact.id);
      return { ...contact, tickets };
    },
  },
  update_contact: {
    description: "Change a contact's phone number, or whether they get the newsletter.",
    properties: { contact_id: { type: "integer" }, phone: { type: "string" }, newsletter: { type: "boolean" } },
    required: ["contact_id"],
    run({ contact_id, phone = null, newsletter = null }) {
      const query = `UPDATE contacts SET phone = coalesce(?, phone), newsletter = coalesce(?, newsletter)
                     WHERE id = ? RETURNING *`;
      return one("No such contact.", query, phone, newsletter === null ? null : Number(newsletter), contact_id);
    },
  },
  open_ticket: {
    description: "Pass a matter to another team.",
    properties: {
      contact_id: { type: "integer" },
      team: { type: "string", enum: ["accounts", "collections", "technical"] },
      summary: { type: "string" },
    },
    required: ["contact_id", "team", "summary"],
    run({ contact_id, team, summary }) {
      const query = `INSERT INTO tickets (contact_id, team, summary) SELECT id, ?, ? FROM contacts WHERE id = ?
                     RETURNING id AS ticket_id, team, status`;
      return one("No such contact.", query, team, summary, contact_id);
    },
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "crm", version: "1.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([name, { description, reads = false, properties, required }]) => ({
      name,
      description,
      inputSchema: { type: "object", properties, required },
      annotations: { readOnlyHint: reads },
    })),
  }),
  "tools/call"({ name, arguments: given = {} }) {
    try {
      return { content: [{ type: "text", text: JSON.stringify(tools[name].run(given)) }] };
    } catch (error) {
      return { content: [{ type: "text", text: error.message }], isError: true };
    }
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = Object.hasOwn(methods, method)
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "No such method." } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
