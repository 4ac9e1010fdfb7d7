// The changes that wait for the person.

import { type ShownProposal, useBothy, useProposals } from "bothy-mobile";
import type { ReactNode } from "react";
import { ScrollView, Text, View } from "react-native";
import { Action, Problem, styles } from "./parts.tsx";

function Proposal({ proposal: { id, reason, diff, digest } }: { readonly proposal: ShownProposal }): ReactNode {
  const { engine } = useBothy();
  // With the digest, what lands is what was shown.
  const accept = async (): Promise<void> => {
    const approval = await engine.review.approve(id, { digest });
    if (!approval.ok) throw new Error(approval.message);
  };
  return (
    <View style={styles.card}>
      <Text style={styles.strong}>{reason}</Text>
      {diff.files.map(({ path, change, hunks, notes, omittedLines }) => (
        <View key={path}>
          <Text style={styles.muted}>{[`${path}: ${change}`, ...notes].join(", ")}</Text>
          <Text style={styles.code}>
            {hunks.flatMap(({ lines }) => lines.map(({ sign, text }) => sign + text)).join("\n")}
          </Text>
          {omittedLines > 0 && <Text style={styles.muted}>{`${omittedLines} more lines are under Workspace.`}</Text>}
        </View>
      ))}
      <View style={styles.row}>
        <Action label="Accept" run={accept} />
        <Action label="Reject" run={() => engine.review.reject(id)} />
      </View>
    </View>
  );
}

export function Approvals(): ReactNode {
  const { value: proposals, error } = useProposals();
  return (
    <ScrollView style={styles.screen} contentContainerStyle={styles.list}>
      {proposals?.length === 0 && <Text style={styles.muted}>Nothing is waiting.</Text>}
      {proposals?.map((proposal) => (
        <Proposal key={proposal.id} proposal={proposal} />
      ))}
      <Problem of={error} />
    </ScrollView>
  );
}
