// The example: one provider, and a tab for each thing that an app can do with it.

import { BothyProvider, BothyScreens, useBothy } from "bothy-mobile";
import { type ReactNode, useState } from "react";
import { KeyboardAvoidingView, Pressable, StatusBar, Text, View } from "react-native";
import { Approvals } from "./approvals.tsx";
import { Chat } from "./chat.tsx";
import { Files } from "./files.tsx";
import { Model } from "./model.tsx";
import { Action, Problem, styles } from "./parts.tsx";
import { Sandbox } from "./sandbox.tsx";

const TABS = ["Chat", "Files", "Approvals", "Sandbox", "Workspace", "Model"] as const;
/** Clear of any phone's bars. An app of your own would ask react-native-safe-area-context. */
const INSETS = { paddingTop: StatusBar.currentHeight ?? 62, paddingBottom: 48 };

function EngineStatus(): ReactNode {
  const { status, restart } = useBothy();
  if (status.state === "ready") return null;
  if (status.state !== "failed") return <Text style={styles.muted}>Starting…</Text>;
  return (
    <View style={styles.card}>
      <Problem of={status} />
      <Action label="Try again" run={restart} />
    </View>
  );
}

export function App(): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>("Chat");
  const [workspace, setWorkspace] = useState("main");
  const [run, setRun] = useState<string>();
  const open = (itsWorkspace: string, itsRun?: string): void => {
    setWorkspace(itsWorkspace);
    setRun(itsRun);
    if (itsRun) setTab("Chat");
  };
  return (
    <BothyProvider workspace={workspace} onOpen={open}>
      <View style={[styles.app, INSETS]}>
        <View role="tablist" style={styles.row}>
          {TABS.map((name) => (
            <Pressable
              key={name}
              role="tab"
              aria-selected={name === tab}
              style={styles.button}
              onPress={() => setTab(name)}
            >
              <Text style={name === tab ? styles.action : styles.muted}>{name}</Text>
            </Pressable>
          ))}
        </View>
        <EngineStatus />
        <KeyboardAvoidingView key={workspace} style={styles.app} behavior="padding">
          {tab === "Chat" && <Chat chosen={run} onChoose={setRun} />}
          {tab === "Files" && <Files />}
          {tab === "Approvals" && <Approvals />}
          {tab === "Sandbox" && <Sandbox />}
          {tab === "Workspace" && <BothyScreens />}
          {tab === "Model" && <Model />}
        </KeyboardAvoidingView>
      </View>
    </BothyProvider>
  );
}
