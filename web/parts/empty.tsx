// What a pane shows when it has nothing else to.

import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { words } from "./strings.ts";

interface Props {
  readonly icon: LucideIcon;
  readonly title: string;
  /** What to do next. */
  readonly about?: string;
  readonly children?: ReactNode;
}

export function Empty({ icon: Icon, title, about, children }: Props): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {about && <p>{about}</p>}
      {children}
    </div>
  );
}

export const Spinner = (): ReactNode => <LoaderCircle className="spinning" />;

export function Loading(): ReactNode {
  return (
    <p className="empty opening" role="status">
      {words.loading}
    </p>
  );
}
