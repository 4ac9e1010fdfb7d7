// Runs a Linux command on the workspace's files.

import { useCommand } from "bothy-mobile";
import { type ReactNode, useState } from "react";
import { ScrollView, Text, TextInput, View } from "react-native";
import { Action, Problem, styles } from "./parts.tsx";

export function Sandbox(): ReactNode {
  const [command, setCommand] = useState(`python3 -c "print(2 ** 100)"`);
  const { output, isRunning, exitCode, problem, run, stop } = useCommand();
  return (
    <View style={styles.screen}>
      <TextInput
        aria-label="Command"
        autoCapitalize="none"
        autoCorrect={false}
        style={styles.field}
        value={command}
        onChangeText={setCommand}
      />
      {isRunning ? <Action label="Stop" run={stop} /> : <Action label="Run" run={() => run(command)} />}
      <ScrollView>
        <Text style={styles.code}>{output}</Text>
        {exitCode !== undefined && <Text style={styles.muted}>{`Exit code ${exitCode}`}</Text>}
        <Problem of={{ message: problem }} />
      </ScrollView>
    </View>
  );
}
