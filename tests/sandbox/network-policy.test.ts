// Every name and address here goes to an injected resolver and dialler. Nothing is dialled.

import { describe, expect, onTestFinished, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { RootTree } from "../../hosts/node/root-tree.ts";
import type { Connection, Network } from "../../worker/ports/network.ts";
import { startMachine } from "../../worker/sandbox/machine.ts";
import { isPublic } from "../../worker/sandbox/network/addresses.ts";
import { NameService } from "../../worker/sandbox/network/name-service.ts";
import { type AskHost, type NetworkOptions, Policy } from "../../worker/sandbox/network/policy.ts";
import { lacksLinux, runScript, workspaceOf } from "./linux.ts";

const NAMES: Record<string, string[]> = {
  "a.example": ["203.0.113.1"],
  "x.a.example": ["203.0.113.2"],
  "inside.example": ["10.1.2.3"],
  "mixed.example": ["127.0.0.1", "203.0.113.3"],
  "spare.example": ["203.0.113.99", "203.0.113.4"],
  "closed.example": ["203.0.113.99"],
};

/** Each connection says where it leads, and ends. */
function pretendNetwork() {
  const asked: string[] = [];
  const network: Network = {
    resolve: async (name) => {
      asked.push(name);
      return NAMES[name] ?? [];
    },
    dial: async (address, port): Promise<Connection> => {
      asked.push(`${address}:${port}`);
      if (address === "203.0.113.99") throw Object.assign(new Error("refused"), { code: "ECONNREFUSED" });
      const parts = [Buffer.from(`at ${address}\n`)];
      return { read: async () => parts.shift(), write: async () => {}, end() {}, close() {}, reset() {} };
    },
    listen: () => Promise.reject(new Error("unused")),
    authorities: async () => ({ common: [], extra: [] }),
    debianMirror: async () => "file:///mirror/",
  };
  return { asked, network };
}

test.each([
  ...["0.0.0.0", "127.9.9.9", "10.0.0.1", "172.31.255.255", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
  ...["::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "ff02::1", "::ffff:10.0.0.1", "::ffff:7f00:1", "::10.0.0.1"],
  ...["64:ff9b::10.0.0.1", "2002:a00:1::", "0x7f.1", "2130706433", "a.example", ""],
])("%j is not public", (address) => expect(isPublic(address)).toBe(false));

test.each(["203.0.113.1", "172.32.0.1", "172.15.255.255", "2001:db8::1", "::ffff:203.0.113.1", "64:ff9b::203.0.113.1"])(
  "%j is public",
  (address) => expect(isPublic(address)).toBe(true),
);

test.each<[NetworkOptions, string, string[], string?]>([
  [{}, "a.example", [], "--allow-host a.example:443"],
  [{ hosts: ["A.Example."] }, "a.example", ["a.example", "203.0.113.1:443"]],
  [{ hosts: ["a.example"] }, "x.a.example", [], "--allow-host"],
  [{ hosts: ["a.example"] }, "203.0.113.1", [], "--allow-host"],
  [{ hosts: ["a.example:80"] }, "a.example", [], "--allow-host"],
  [{ hosts: ["*.a.example:443"] }, "x.a.example", ["x.a.example", "203.0.113.2:443"]],
  [{ hosts: ["*.a.example"] }, "xa.example", [], "--allow-host"],
  [{ hosts: ["[2001:DB8::0:1]:443"] }, "2001:db8::1", ["2001:db8::1:443"]],
  [{ hosts: ["*"] }, "inside.example", ["inside.example"], "at the local address 10.1.2.3"],
  [{ hosts: ["*"] }, "10.1.2.3", [], "--allow-local 10.1.2.3:443"],
  [{ hosts: ["*"] }, "mixed.example", ["mixed.example", "203.0.113.3:443"]],
  [{ hosts: ["*"] }, "spare.example", ["spare.example", "203.0.113.99:443", "203.0.113.4:443"]],
  [{ hosts: ["*"] }, "none.example", ["none.example"], "No address was found"],
  [{ hosts: ["*"], local: ["localhost", "inside.example:80"] }, "inside.example", ["inside.example"], "--allow-local"],
  [{ local: ["inside.example"] }, "inside.example", ["inside.example", "10.1.2.3:443"]],
])("%j, asked for %s, tries %j", async (options, host, tried, refusal) => {
  const { asked, network } = pretendNetwork();
  const dialled = new Policy(options).dial(network, host, 443, new AbortController().signal);
  if (refusal) await expect(dialled).rejects.toThrow(refusal);
  else await dialled;
  expect(asked).toEqual(tried);
});

test.each<[NetworkOptions, string]>([
  ...["https://a.example/", "a.example:0", "a.example:70000", "a*.example", "me@a.example", "", ".", "*."].map(
    (host): [NetworkOptions, string] => [{ hosts: [host] }, "is not a host"],
  ),
  [{ hosts: ["localhost:80"] }, "--allow-local"],
  [{ hosts: ["192.168.0.1"] }, "--allow-local"],
  [{ local: ["*"] }, "name each host"],
])("%j is refused as a grant", (options, sentence) => expect(() => new Policy(options)).toThrow(sentence));

test("a name question that is cut short gets no answer", () => {
  const question = Buffer.from("\0\x07\x01\0\0\x01\0\0\0\0\0\0\x01a\x07example\0\0\x01\0\x01", "latin1");
  const names = new NameService();
  for (let end = 0; end < question.length; end++)
    expect(names.answer(question.subarray(0, end), () => true)).toHaveLength(0);
  expect(
    names.nameAt(
      names
        .answer(question, () => true)
        .slice(-4)
        .join("."),
    ),
  ).toBe("a.example");
});

describe.skipIf(lacksLinux())("a guest", () => {
  async function guestWith(options?: NetworkOptions) {
    const { asked, network } = pretendNetwork();
    const machine = await startMachine(await compileCore(), new RootTree("/"), {
      network: options,
      hostNetwork: network,
    });
    onTestFinished(() => machine.close());
    const { view } = await workspaceOf();
    const run = (script: string, askHost?: AskHost) => runScript(machine, view, script, { timeoutMs: 30_000, askHost });
    return { asked, run };
  }
  const visit = (...hosts: string[]) =>
    `for h in ${hosts.join(" ")}; do (cat < /dev/tcp/$h/80) 2>&1 | sed 's/.*: //;q'; done`;

  test("reaches nothing by default, and its command names what it wanted", async () => {
    const { asked, run } = await guestWith();
    const names = "rm -f /etc/resolv.conf; ";
    const { stdout, notices } = await run(names + visit("a.example", "203.0.113.1", "127.0.0.1"));
    expect(stdout).toBe("Name or service not known\nNetwork is unreachable\nConnection refused\n");
    expect(notices).toContainEqual(expect.stringContaining("--allow-host a.example."));
    expect(notices).toContainEqual(expect.stringContaining("--allow-host 203.0.113.1:80."));
    expect(asked).toEqual([]);
  });

  test("reaches what is allowed, and no name of its choosing is resolved", async () => {
    const { asked, run } = await guestWith({ hosts: ["a.example", "inside.example", "closed.example"] });
    const { stdout, notices } = await run(visit("A.example", "secret.a.example", "inside.example", "closed.example"));
    expect(stdout).toBe("at 203.0.113.1\nName or service not known\nNetwork is unreachable\nConnection refused\n");
    expect(notices).toContainEqual(expect.stringContaining("inside.example is at the local address 10.1.2.3"));
    expect(asked).toEqual(["a.example", "203.0.113.1:80", "inside.example", "closed.example", "203.0.113.99:80"]);
  });

  test("asks once about each host before resolving it, again if it is local, and anew in the next command", async () => {
    const { asked, run } = await guestWith({ mayAsk: true });
    const questions: string[] = [];
    const askHost: AskHost = ({ host, port, isLocal }) => {
      questions.push(`${host}:${port}${isLocal ? " local" : ""}`);
      return host !== "x.a.example" && !isLocal;
    };
    const hosts = ["a.example", "a.example", "x.a.example", "inside.example", "10.1.2.3", "127.0.0.1"];
    const refused = "Network is unreachable\n".repeat(3);
    expect((await run(visit(...hosts), askHost)).stdout).toBe(
      `${"at 203.0.113.1\n".repeat(2)}${refused}Connection refused\n`,
    );
    expect(questions).toEqual([
      "a.example:80",
      "x.a.example:80",
      "inside.example:80",
      "inside.example:80 local",
      "10.1.2.3:80 local",
    ]);
    expect(asked).toEqual(["a.example", "203.0.113.1:80", "a.example", "203.0.113.1:80", "inside.example"]);
    expect((await run(visit("a.example"))).stdout).toBe("Name or service not known\n");
    expect((await run(visit("inside.example"), () => true)).stdout).toBe("at 10.1.2.3\n");
  });

  test("connects without waiting, and finds IPv4 names under AI_ADDRCONFIG", async () => {
    const { run } = await guestWith({ hosts: ["*"] });
    const { stdout } = await run(`python3 -BS - <<'END'
import errno, select, socket
for name in "a.example", "closed.example":
    address = socket.getaddrinfo(name, 80, socket.AF_INET, flags=socket.AI_ADDRCONFIG)[0][4]
    s = socket.socket(); s.setblocking(False)
    first = s.connect_ex(address); select.select([], [s], [])
    print(errno.errorcode[first], errno.errorcode.get(s.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)))
END`);
    expect(stdout).toBe("EINPROGRESS None\nEINPROGRESS ECONNREFUSED\n");
  });

  test("on a host without a network cannot be allowed one", async () => {
    const starting = startMachine(await compileCore(), new RootTree("/"), { network: { hosts: ["a.example"] } });
    await expect(starting).rejects.toThrow("relay");
  });
});
