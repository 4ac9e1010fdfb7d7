// Chooses the model. Its key is typed into the system's own dialog, and no JavaScript ever has it.

import { useAnswer, useBothy } from "bothy-mobile";
import { type ReactNode, useState } from "react";
import { Text, TextInput, View } from "react-native";
import { Action, styles } from "./parts.tsx";

export function Model(): ReactNode {
  const { engine, device } = useBothy();
  const { value: settings } = useAnswer(({ engine }) => engine.settings.read(), "", ["settings"]);
  const [name, setName] = useState("");
  const choose = async (): Promise<void> => {
    const model = { model: name.trim() };
    if (!(await device.enterKey(model))) return;
    await engine.settings.change({ models: { ...settings?.models, [model.model]: model }, defaultModel: model.model });
  };
  return (
    <View style={styles.screen}>
      <Text style={styles.text}>{`New conversations use ${settings?.defaultModel ?? "the built-in assistant"}.`}</Text>
      <TextInput
        aria-label="Model"
        placeholder="provider/model"
        autoCapitalize="none"
        autoCorrect={false}
        style={styles.field}
        value={name}
        onChangeText={setName}
      />
      <Action label="Enter its key" run={choose} />
    </View>
  );
}
