// Changes that wait for the person, with the buttons that decide them.

import type { ReactNode } from "react";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import { useEngine } from "../engine.ts";
import { DiffView } from "../parts/diff-view.tsx";
import { report, toast } from "../parts/toasts.tsx";

export function Proposal({ proposal }: { readonly proposal: ShownProposal }): ReactNode {
  const { review } = useEngine();
  const { id, author, reason, why, message, diff, digest } = proposal;
  const overwrite = diff.files.some(({ conflict }) => conflict);
  // The digest names what is on the screen, so nothing else can be approved by this click.
  const approve = (): void =>
    void review.approve(id, { digest, overwrite }).then((answer) => answer.ok || toast(answer.message), report);
  return (
    <section className="proposal" aria-label="Proposal">
      <header>
        <h3>{why === "review" ? "Review these changes" : message}</h3>
        <p className="muted small grow">{`${author.name} · ${reason}`}</p>
      </header>
      <DiffView diff={diff} />
      <footer className="row">
        <button type="button" className="button primary" onClick={approve}>
          {overwrite ? "Approve and overwrite" : "Approve"}
        </button>
        <button type="button" className="button" onClick={() => review.reject(id).catch(report)}>
          Reject
        </button>
      </footer>
    </section>
  );
}
