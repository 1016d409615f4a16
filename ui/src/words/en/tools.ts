import { counted } from "../format";

export const tools = {
  title: "Your own tools",
  about:
    "An MCP server gives the model more tools, such as your calendar. These act outside the sandbox and beyond undo, so Kalfa asks before each use.",
  state: { resting: "Starts when it is used", starting: "Starting…", connected: "Connected", failed: "Not working" },
  count: (count: number): string => counted(count, "tool"),
  check: "Check",
  remove: "Remove",
  always: "Ticked tools are used without asking.",
  add: "Add a server…",
  how: "How to add it",
  way: { program: "Program", address: "Web address", json: "Paste JSON" },
  name: "Name",
  target: { program: "Command", address: "Address" },
  secrets: { program: "Variables, one a line (optional)", address: "Headers, one a line (optional)" },
  badLine: (example: string): string => `Write each line like this: ${example}`,
  definition: "The server’s “mcpServers” settings",
  trust: "Adding a program starts it, with all of your rights. Its settings stay in this computer’s keyring.",
  submit: "Add",
  withoutKeyring: "Add without the keyring",
  plain: "A server without variables or headers can be stored unprotected, if its command or address holds no secret.",
};
