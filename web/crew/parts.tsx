// How an agent's state and spending are shown.

import "./crew.css";
import type { ReactNode } from "react";
import type { BuilderView, MemberView } from "../../worker/crew/api.ts";
import { locale } from "../language.ts";
import { t } from "./strings.ts";

const TONES: Partial<Record<MemberView["state"], string>> = {
  waiting: "warning",
  approved: "added",
  merged: "added",
  failed: "removed",
};

export function StateTag({ state, gate }: MemberView & Partial<BuilderView>): ReactNode {
  return <span className={`tag ${TONES[state] ?? ""}`}>{gate ? t.atGate(gate.name) : t[state]}</span>;
}

/** Prices are in whatever currency the catalogue's are, so none is named. */
export function spentBy(members: readonly MemberView[]): string {
  const sum = (field: "cost" | "tokens"): number => members.reduce((total, member) => total + (member[field] ?? 0), 0);
  const tokens = sum("tokens") > 0 && t.tokens(sum("tokens").toLocaleString(locale(), { notation: "compact" }));
  return [sum("cost") > 0 && sum("cost").toFixed(2), tokens].filter(Boolean).join(" · ");
}
