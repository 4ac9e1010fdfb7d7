// What the page shows when it cannot go on.

import { Component, type ReactNode } from "react";

export function Failed({ message }: { readonly message: string }): ReactNode {
  return (
    <div className="empty" role="alert">
      <h2>Bothy could not show this</h2>
      <p>{message}</p>
      <p>Everything that was saved is still there.</p>
      <button type="button" className="button primary" onClick={() => location.reload()}>
        Reload
      </button>
    </div>
  );
}

export class Boundary extends Component<{ readonly children: ReactNode }, { readonly error?: Error }> {
  override state: { readonly error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? <Failed message={this.state.error.message} /> : this.props.children;
  }
}
