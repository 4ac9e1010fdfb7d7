// A proposal to change this file's cells, to take or drop one at a time or together.

import { Check, ChevronRight, GitPullRequestArrow, X } from "lucide-react";
import type { ReactNode } from "react";
import { placeOfPart } from "../../worker/sheets/merge/layout.ts";
import type { PartChange } from "../../worker/workspace/format.ts";
import { engine } from "../engine.ts";
import { nameOfAuthor } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { openTab } from "../shell/view.ts";
import type { Proposed } from "./activity.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { t } from "./strings.ts";

export function ProposalBar({ sheet, proposal, changes }: Proposed & { readonly sheet: OpenSheet }): ReactNode {
  const { path, snapshot, selection } = sheet;
  const here = changes.find(({ part }) => part === snapshot.partAt(selection.cursor));
  const isAlone = proposal.diff.files.length === 1 && proposal.diff.groups.length === 0;
  const accept = (change?: PartChange): Promise<void> =>
    attempt(async () => {
      const which = change ? { parts: { path, parts: [change.part] } } : { paths: [path] };
      const approval = await engine.review.approve(proposal.id, {
        ...which,
        digest: proposal.digest,
        overwrite: clashes(change),
      });
      if (!approval.ok) toast(t.notAccepted, { detail: approval.message, isFailure: true });
    });
  const clashes = (change?: PartChange): boolean => (change ? [change] : changes).some(({ conflict }) => conflict);
  const reject = (change?: PartChange): Promise<void> =>
    attempt(() => engine.review.reject(proposal.id, change && { path, parts: [change.part] }));
  const showNext = async (): Promise<void> => {
    const places = changes.map(({ part }) => placeOfPart(snapshot.sheet.layout, part));
    const place = places.slice(here ? changes.indexOf(here) + 1 : 0).find(Boolean) ?? places.find(Boolean);
    if (!place) return openTab("inbox");
    await sheet.showSheet(place[0]);
    sheet.goTo({ row: place[1], column: place[2] });
  };
  const unplaced = changes.filter(
    ({ part }) => !snapshot.cellOfPart(part) && !placeOfPart(snapshot.sheet.layout, part),
  );
  const said = (change: PartChange): string =>
    `${change.label}: ${change.before ?? t.blank} → ${change.after ?? t.blank}`;
  const why = proposal.why === "review" ? proposal.reason : proposal.message;
  return (
    <section className="notice flush sheet-proposal" aria-label={t.proposal}>
      <GitPullRequestArrow />
      <p>
        {t.proposes(nameOfAuthor(proposal.author), changes.length)}
        <small>{here ? [said(here), here.evidence].filter(Boolean).join(" · ") : why}</small>
        {!here &&
          unplaced
            .slice(0, 3)
            .map((change) => (
              <small key={change.part}>
                {change.before === undefined ? `${change.label}: ${change.after}` : said(change)}
              </small>
            ))}
      </p>
      {here && changes.length > 1 && (
        <>
          <IconButton icon={Check} label={t.acceptCell} onClick={() => accept(here)} />
          <IconButton icon={X} label={t.rejectCell} onClick={() => reject(here)} />
        </>
      )}
      <IconButton icon={ChevronRight} label={t.nextChange} onClick={() => attempt(showNext)} />
      <button type="button" className="button quiet" onClick={() => (isAlone ? reject() : openTab("inbox"))}>
        {isAlone ? t.reject : t.seeWhole}
      </button>
      <button type="button" className="button primary" onClick={() => accept()}>
        {clashes() ? t.overwrite : t.accept}
      </button>
    </section>
  );
}
