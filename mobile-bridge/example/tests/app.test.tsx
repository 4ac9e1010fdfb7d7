import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { configure, fireEvent, render, screen, waitFor } from "@testing-library/react-native";
import { Linking, NativeModules } from "react-native";
import { App } from "../src/app.tsx";
import { asAndroid, order, pageText, startPhone, stopPhone } from "./phone.tsx";

jest.mock("react-native-webview", () => require("./phone.tsx"));
configure({ asyncUtilTimeout: 90_000 });
// The engine's events come when they come, and not inside `act`.
const complain = console.error;
console.error = (...said) => /not wrapped in act|not configured to support act/.test(said[0]) || complain(...said);

const folder = mkdtempSync(`${tmpdir()}/bothy-example-`);
const press = async (name: string, role = "button") => fireEvent.press(await screen.findByRole(role, { name }));
const type = async (label: string, text: string) => fireEvent.changeText(await screen.findByLabelText(label), text);
const webView = () => screen.findByTestId("web-view", { includeHiddenElements: true });

beforeAll(() => startPhone(folder));
afterAll(() => stopPhone().then(() => rmSync(folder, { recursive: true })));

test("adds a picked file, has the agent change it, and accepts the change", async () => {
  render(<App />);
  await press("Files", "tab");
  await screen.findByText(/Nothing is here yet/);
  writeFileSync(`${folder}/notes.txt`, "tea at four\n");
  order("will", { pick: [`${folder}/notes.txt`] });
  await press("Add files");
  await screen.findByRole("button", { name: "notes.txt" });

  await press("Chat", "tab");
  await type("Message", 'Replace "four" with "five" in notes.txt');
  await press("Send");
  await screen.findByText(/edit_file notes.txt/);
  await press("Mute");
  await screen.findByRole("button", { name: "Unmute" });

  await press("Approvals", "tab");
  await screen.findByText(/-tea at four\s+\+tea at five/);
  await press("Accept");
  await screen.findByText("Nothing is waiting.");
  await press("Files", "tab");
  await press("notes.txt");
  await screen.findByText(/tea at five/);
});

test("runs a command, says so when the WebView is killed under one, and runs the next", async () => {
  render(<App />);
  await press("Sandbox", "tab");
  await type("Command", "echo $((6 * 7)); sleep 600");
  await press("Run");
  await screen.findByText(/42/);
  order("kill");
  await screen.findByText(/The engine restarted/);
  await type("Command", `python3 -c "print(2 ** 100); exit(3)"`);
  await press("Run");
  await screen.findByText(/1267650600228229401496703205376/);
  await screen.findByText("Exit code 3");
});

test("refuses a model that it does not know, and takes a known one's key natively", async () => {
  render(<App />);
  await press("Model", "tab");
  await type("Model", "nobody/nothing");
  await press("Enter its key");
  await screen.findByText(/does not start with a provider/);
  order("will", { type: "dummy" });
  await type("Model", "anthropic/some-model");
  await press("Enter its key");
  await screen.findByText("New conversations use anthropic/some-model.");
});

test("shows Bothy's own screens in the WebView, which loads no other page", async () => {
  render(<App />);
  await press("Workspace", "tab");
  await waitFor(async () => expect(await pageText()).toMatch(/Files/));
  const { onShouldStartLoadWithRequest: mayLoad, source } = (await webView()).props;
  Linking.openURL = jest.fn(async () => {});
  const tried = [source.baseUrl, "https://example.com/", "file:///etc/passwd", "javascript:1"];
  expect(tried.map((url) => mayLoad({ url }))).toEqual([true, false, false, false]);
  expect(jest.mocked(Linking.openURL).mock.calls).toEqual([["https://example.com/"]]);
});

test("leaves the WebView to native code that can reach it, as on Android", async () => {
  const injected = jest.fn();
  asAndroid(injected);
  render(<App />);
  await press("Files", "tab");
  await screen.findByRole("button", { name: "notes.txt" });
  expect(injected).not.toHaveBeenCalled();
  expect((await webView()).props.source.html).toContain(
    screen.UNSAFE_getAllByProps({ pointerEvents: "none" })[0].props.nativeID,
  );
});

test("says what to do when the native code is not linked", async () => {
  NativeModules.Bothy = undefined;
  render(<App />);
  await screen.findAllByText(/Run `pod install`/);
});
