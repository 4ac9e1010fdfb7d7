// The host's TCP network. It has no policy: worker/sandbox/network/ decides what is asked of it.

export interface Connection {
  /** Undefined at the end. Rejects when the connection breaks. */
  read(): Promise<Uint8Array | undefined>;
  /** Settles when there is room for more. */
  write(bytes: Uint8Array): Promise<void>;
  /** Sends no more, and goes on reading. */
  end(): void;
  /** What was written is still sent, if the other end takes it within a few seconds. */
  close(): void;
  /** Closes it so that the other end sees a failure. */
  reset(): void;
}

export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

/** Certificate authorities, each as one PEM block. */
export interface Authorities {
  /** Those that everyone trusts. */
  readonly common: readonly string[];
  /** Those that this host is configured with besides, as behind a company's proxy. */
  readonly extra: readonly string[];
}

export interface Network {
  /** A name's IP addresses, in the order to try them. */
  resolve(name: string): Promise<readonly string[]>;
  /** Takes an IP address, never a name. A failure's `code` is Linux's name for it, such as ECONNREFUSED. */
  dial(address: string, port: number, signal: AbortSignal): Promise<Connection>;
  /** Listens on the loopback interface only. Port 0 picks a free one. */
  listen(port: number, onConnection: (connection: Connection) => void): Promise<Listener>;
  authorities(): Promise<Authorities>;
  /** The Debian mirror that this host builds environments from, if it has one. */
  debianMirror(): Promise<string | undefined>;
}
