// What the page does with a token or an invitation in its address, before any workspace is open.

import "../parts/parts.css";
import type { Joined } from "../../worker/sync/api.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { explain } from "../parts/failures.ts";
import { FIRST, goToStartPage } from "../start/address.ts";
import { button, element, logo, root, showMessage } from "../start/elements.ts";
import { t as start } from "../start/strings.ts";
import { recall } from "../store.ts";
import { hubClient, signIn } from "./hub.ts";
import { t } from "./strings.ts";

function deviceName(): string {
  const named = (names: string): string | undefined =>
    names.split(" ").find((name) => navigator.userAgent.includes(name));
  return (
    [named("Firefox Edg Chrome Safari")?.replace("Edg", "Edge"), named("iPhone iPad Android Mac Windows Linux")]
      .filter(Boolean)
      .join(", ") || "A browser"
  );
}

/** Resolves once `use` has succeeded. Until then the form stays, with the reason. */
function ask<T>(
  title: string,
  about: string,
  action: string,
  field: HTMLElement | "",
  use: () => Promise<T>,
): Promise<T> {
  const problem = Object.assign(element("p", "removed"), { role: "alert" });
  const submit = Object.assign(element("button", "button primary", action), { type: "submit" }) as HTMLButtonElement;
  const form = element(
    "form",
    "empty",
    logo(),
    element("h1", "", title),
    element("p", "", about),
    field,
    submit,
    problem,
  );
  root.replaceChildren(element("main", "start-message", form));
  form.querySelector("input")?.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      submit.disabled = true;
      use().then(resolve, (error: unknown) => {
        problem.textContent = explain(error).advice;
        submit.disabled = false;
      });
    };
  });
}

async function join(code: string): Promise<{ token: string; workspace?: string }> {
  const hub = hubClient();
  const [{ room, role }, known] = await Promise.all([
    hub.call<{ room?: string; role?: Role }>("POST /api/invitation", { code }),
    hub.call<{ name: string }>("GET /api/me").catch(() => undefined),
  ]);
  const input = Object.assign(element("input", "field"), {
    required: true,
    maxLength: 80,
    value: known?.name ?? "",
  }) as HTMLInputElement;
  const send = (): Promise<Joined> =>
    hub.call("POST /api/join", { code, device: deviceName(), name: room && input.value });
  const { token, workspace, recoveryCode } = await (room && role
    ? ask(t.joinNamed(room), t.joinAs(t[role]), t.join, element("label", "labelled", t.yourName, input), send)
    : ask(t.useCode, t.useCodeAbout, t.continue, "", send));
  const kept = (token ?? hub.token) as string;
  await signIn(kept);
  if (recoveryCode)
    await ask(t.recoveryCode, t.recoveryAbout, t.keptIt, element("code", "secret", recoveryCode), async () => {});
  return { token: kept, workspace };
}

/** Gives the workspace to open, or undefined having said why there is none. */
export async function arrive(given: URLSearchParams): Promise<string | undefined> {
  try {
    const code = given.get("join");
    const { token, workspace } = code
      ? await join(code)
      : { token: given.get("token") as string, workspace: given.get("workspace") };
    const { listed } = await signIn(token);
    return (listed.find(({ hub }) => hub?.id === workspace) ?? listed[0])?.id ?? FIRST;
  } catch (error) {
    const last = recall("workspace");
    if (last && (error as { code?: string }).code === "no-hub" && !given.has("join")) return last;
    showMessage(t.cannotEnter, explain(error).advice, button("quiet", start.startPage, goToStartPage));
    return undefined;
  }
}
