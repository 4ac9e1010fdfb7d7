// Batches a replica's work on IndexedDB. Each request there costs about a millisecond, and an edit on its way from one
// member's screen to another's would make sixty.

import { sameBytes } from "../../worker/core/bytes.ts";
import { GroupCommit, type TakeTurn } from "../../worker/ledger/group-commit.ts";
import type { WorkspaceHost } from "../../worker/ports/host.ts";
import type { Store } from "../../worker/ports/store.ts";
import type { WorkspaceOptions } from "../../worker/workspace/engine.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";

/** Each write changes it, so a tab that takes the lock knows whether what it remembers still holds. */
const MARK = "turn";

export async function openBatched(host: WorkspaceHost, options: WorkspaceOptions): Promise<Workspace> {
  const { store, lock, channel } = host;
  const others = new BroadcastChannel(`bothy/writes/${host.id}`);
  let known: Uint8Array | undefined;
  let workspace: Workspace | undefined;
  const write: Store["write"] = async (rows, given) => {
    known = crypto.getRandomValues(new Uint8Array(8));
    return store.write([...rows, [MARK, known]], given).finally(() => others.postMessage(undefined));
  };
  const takeTurn: TakeTurn = (work) =>
    lock.hold(async () => {
      const before = known;
      const [mark] = await store.get([MARK]);
      known = mark;
      await work({ ...store, write }, !sameBytes(before, mark));
    });
  const onFailure = (): void => {
    const engine = workspace && Workspace.engineOf(workspace);
    engine?.ledger.forgetHead();
    engine?.documents.clear();
    batched.recover();
  };
  const batched = new GroupCommit({ store, takeTurn, onFailure });
  others.onmessage = () => batched.forget();
  const afterWriting: WorkspaceHost["channel"] = channel && {
    post: (notice) =>
      void batched
        .durable()
        .then(() => channel.post(notice))
        .catch(() => {}),
    listen: (listener) =>
      channel.listen((notice) => {
        batched.forget();
        listener(notice);
      }),
    close: () => {
      others.close();
      channel.close();
    },
  };
  workspace = await Workspace.open({ ...host, store: batched, lock: batched, channel: afterWriting }, options);
  return workspace;
}
