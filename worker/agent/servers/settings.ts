// The MCP servers that a person has configured, in the form that other MCP clients use.

import { BothyError } from "../../errors.ts";

export interface ServerProgram {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

export interface ServerAddress {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export type Server = ServerProgram | ServerAddress;
export type Servers = Readonly<Record<string, Server>>;

const isText = (value: unknown): value is string => typeof value === "string";
const isRecord = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
const holdsText = (value: unknown): value is Record<string, string> =>
  isRecord(value) && Object.values(value).every(isText);

function checkServer(name: string, value: unknown): Server {
  if (!/^[\w-]{1,24}$/.test(name))
    throw new BothyError("usage", `An MCP server's name is up to 24 letters, digits, - and _, and not ${name}.`);
  const { command, args = [], env = {}, url, headers = {} } = isRecord(value) ? value : {};
  const isProgram = isText(command) && command !== "" && Array.isArray(args) && args.every(isText) && holdsText(env);
  if (isProgram && url === undefined) return { command, args, env };
  const isAddress = isText(url) && /^https?:\/\//.test(url) && URL.canParse(url) && holdsText(headers);
  if (isAddress && command === undefined) return { url, headers };
  throw new BothyError("usage", `The MCP server ${name} needs a command with its args and env, or a url with headers.`);
}

export function checkServers(value: unknown = {}): Servers {
  if (!isRecord(value)) throw new BothyError("usage", "mcpServers must map each name to a server.");
  return Object.fromEntries(Object.entries(value).map(([name, server]) => [name, checkServer(name, server)]));
}

/** Variables are named too, since one such as NODE_OPTIONS can make a harmless command run anything. */
export function describeServer(server: Server): string {
  if ("url" in server) return server.url.replace(/\?.*/s, "");
  const variables = Object.keys(server.env ?? {}).map((name) => `${name}=…`);
  return `runs \`${[...variables, server.command, ...(server.args ?? [])].join(" ")}\` on this computer`;
}
