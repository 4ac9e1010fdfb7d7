// Browses the workspace, brings files in from the system's picker, and moves the whole of it as an archive.

import { useAnswer, useBothy, useFiles } from "bothy-mobile";
import { type ReactNode, useState } from "react";
import { ScrollView, Text, View } from "react-native";
import { Action, Problem, styles } from "./parts.tsx";

function Folder({ path, onOpen }: { readonly path: string; readonly onOpen: (name: string) => void }): ReactNode {
  const { engine, device, workspace } = useBothy();
  const { value: entries, error } = useFiles(path);
  const add = async (): Promise<void> => {
    const files = (await device.pick("document")).map(({ name, bytes }) => ({ path: name, bytes }));
    if (files.length === 0) return;
    const imported = await engine.transfers.import(files, { folder: path, reason: "Add files" });
    if ("existing" in imported)
      throw new Error(`${imported.existing.join(", ")} is already here, so nothing was added.`);
  };
  return (
    <View>
      {entries?.length === 0 && (
        <Text style={styles.muted}>Nothing is here yet. Add files, or ask the agent for some.</Text>
      )}
      {entries?.map(({ name, kind }) => (
        <Action key={name} label={kind === "folder" ? `${name}/` : name} run={() => onOpen(name)} />
      ))}
      <Problem of={error} />
      <View style={styles.row}>
        <Action label="Add files" run={add} />
        <Action label="Export workspace" run={() => device.exportWorkspace(workspace)} />
        {path === "" && entries?.length === 0 && (
          <Action label="Import workspace" run={() => device.importWorkspace(workspace)} />
        )}
      </View>
    </View>
  );
}

export function Files(): ReactNode {
  const [names, setNames] = useState<string[]>([]);
  const path = names.join("/");
  const { value: opened, error } = useAnswer(({ engine }) => engine.files.open(path), path, ["changed"]);
  return (
    <ScrollView style={styles.screen}>
      {path !== "" && <Action label={`‹ ${path}`} run={() => setNames(names.slice(0, -1))} />}
      {opened?.kind === "folder" && <Folder path={path} onOpen={(name) => setNames([...names, name])} />}
      {opened?.kind === "text" && <Text style={styles.code}>{opened.text}</Text>}
      {opened && !["folder", "text"].includes(opened.kind) && (
        <Text style={styles.muted}>Look for it under Workspace.</Text>
      )}
      <Problem of={error} />
    </ScrollView>
  );
}
