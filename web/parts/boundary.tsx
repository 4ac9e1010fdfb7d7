// Keeps a crash while rendering inside one part of the screen.

import { Component, type ReactNode } from "react";

interface Props {
  readonly children: ReactNode;
  /** Called first, to drop whatever may have caused it. */
  readonly onCrash?: (error: unknown) => void;
  readonly fallback: (error: unknown, retry: () => void) => ReactNode;
}

interface State {
  readonly crash?: { readonly error: unknown };
}

export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { crash: { error } };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onCrash?.(error);
  }

  override render(): ReactNode {
    const { crash } = this.state;
    return crash ? this.props.fallback(crash.error, () => this.setState({ crash: undefined })) : this.props.children;
  }
}
