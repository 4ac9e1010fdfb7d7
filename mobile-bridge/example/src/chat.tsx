// A conversation with the agent: by default, the latest.

import { type AttachedFile, type Entry, newId, subjectOf, useAnswer, useBothy, useConversation } from "bothy-mobile";
import { type ReactNode, useEffect, useState } from "react";
import { ScrollView, Text, TextInput, View } from "react-native";
import { Action, Problem, styles } from "./parts.tsx";

function Said({ entry }: { readonly entry: Entry }): ReactNode {
  if (entry.type === "task") return <Text style={[styles.card, styles.strong]}>{entry.text}</Text>;
  if (entry.type === "end")
    return entry.question ? <Text style={styles.strong}>{entry.question.text}</Text> : <Problem of={entry} />;
  if (entry.type !== "reply") return null;
  const calls = entry.calls.map((call) => `${call.name} ${subjectOf(call)}`).join("\n");
  return (
    <View>
      {entry.text !== "" && <Text style={styles.text}>{entry.text}</Text>}
      {calls !== "" && <Text style={styles.muted}>{calls}</Text>}
    </View>
  );
}

function Talk({ run, onNew }: { readonly run: string; readonly onNew: () => void }): ReactNode {
  const { device } = useBothy();
  const { journal, live, error, isMuted, send, stop, answer, mute } = useConversation(run);
  const [text, setText] = useState("");
  const [photos, setPhotos] = useState<AttachedFile[]>([]);
  const submit = async (): Promise<void> => {
    await send(text, photos);
    setText("");
    setPhotos([]);
  };
  return (
    <View style={styles.screen}>
      <ScrollView contentContainerStyle={styles.list}>
        {journal.length === 0 && (
          <Text style={styles.muted}>Give the agent a task. Its changes wait under Approvals.</Text>
        )}
        {journal.map((entry, index) => (
          <Said key={index} entry={entry} />
        ))}
        {live && <Text style={live.output ? styles.code : styles.text}>{live.output || live.text || "Working…"}</Text>}
        {live?.request && (
          <View style={styles.card}>
            <Text style={styles.strong}>{live.request.question}</Text>
            <Text style={styles.code}>{live.request.detail}</Text>
            <View style={styles.row}>
              <Action label="Allow" run={() => answer(live.request?.scopes[0])} />
              <Action label="Refuse" run={() => answer()} />
            </View>
          </View>
        )}
        <Problem of={error} />
      </ScrollView>
      <TextInput
        aria-label="Message"
        placeholder="Message"
        multiline
        style={styles.field}
        value={text}
        onChangeText={setText}
      />
      <View style={styles.row}>
        {text.trim() !== "" && <Action label="Send" run={submit} />}
        {live && <Action label="Stop" run={stop} />}
        <Action
          label={photos.length > 0 ? `Photos (${photos.length})` : "Photos"}
          run={async () => setPhotos(await device.pick("photo"))}
        />
        <Action label={isMuted ? "Unmute" : "Mute"} run={() => mute(!isMuted)} />
        <Action label="New" run={onNew} />
      </View>
    </View>
  );
}

export function Chat({
  chosen,
  onChoose,
}: {
  readonly chosen?: string;
  readonly onChoose: (run: string) => void;
}): ReactNode {
  const { value: runs, error } = useAnswer(({ engine }) => engine.runs.list(), "", []);
  useEffect(() => {
    if (runs && !chosen) onChoose(runs[0]?.id ?? newId());
  }, [runs, chosen, onChoose]);
  return chosen ? <Talk key={chosen} run={chosen} onNew={() => onChoose(newId())} /> : <Problem of={error} />;
}
