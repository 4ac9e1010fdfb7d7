// The example's look, and a button that shows its own failure.

import { type ReactNode, useState } from "react";
import { Platform, Pressable, StyleSheet, Text, View } from "react-native";

const COLOURS = {
  paper: "#f3f4f2",
  card: "#ffffff",
  ink: "#1c211e",
  muted: "#5c665f",
  accent: "#23664a",
  bad: "#a3281d",
};

export const styles = StyleSheet.create({
  app: { flex: 1, backgroundColor: COLOURS.paper },
  screen: { flex: 1, padding: 12, gap: 8 },
  list: { gap: 8 },
  row: { flexDirection: "row", flexWrap: "wrap", alignItems: "center", gap: 8 },
  card: { backgroundColor: COLOURS.card, borderRadius: 8, padding: 12, gap: 8 },
  text: { color: COLOURS.ink, fontSize: 16 },
  strong: { color: COLOURS.ink, fontSize: 16, fontWeight: "600" },
  muted: { color: COLOURS.muted, fontSize: 14 },
  bad: { color: COLOURS.bad, fontSize: 14 },
  code: { color: COLOURS.ink, fontSize: 13, fontFamily: Platform.select({ ios: "Menlo", default: "monospace" }) },
  field: { backgroundColor: COLOURS.card, color: COLOURS.ink, borderRadius: 8, padding: 12, fontSize: 16 },
  button: { minHeight: 44, paddingHorizontal: 8, justifyContent: "center" },
  action: { color: COLOURS.accent, fontSize: 16, fontWeight: "600" },
});

export function Problem({ of }: { readonly of?: { readonly message?: string } }): ReactNode {
  return of?.message ? (
    <Text role="alert" style={styles.bad}>
      {of.message}
    </Text>
  ) : null;
}

export function Action({ label, run }: { readonly label: string; readonly run: () => unknown }): ReactNode {
  const [error, setError] = useState<Error>();
  const press = async (): Promise<unknown> => {
    setError(undefined);
    return run();
  };
  return (
    <View>
      <Pressable role="button" style={styles.button} onPress={() => void press().catch(setError)}>
        <Text style={styles.action}>{label}</Text>
      </Pressable>
      <Problem of={error} />
    </View>
  );
}
