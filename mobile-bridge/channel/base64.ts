// Base64 on every engine that the channel meets. Hermes, and WebKit before iOS 18.2, lack the built-in methods.

interface BuiltIn {
  fromBase64?(text: string): Uint8Array;
  readonly prototype: { toBase64?(this: Uint8Array): string };
}

const builtIn = Uint8Array as unknown as BuiltIn;
const MAX_ARGUMENTS = 8192;

export function toBase64(bytes: Uint8Array): string {
  if (builtIn.prototype.toBase64) return builtIn.prototype.toBase64.call(bytes);
  let binary = "";
  for (let at = 0; at < bytes.length; at += MAX_ARGUMENTS) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + MAX_ARGUMENTS));
  }
  return btoa(binary);
}

export function fromBase64(text: string): Uint8Array {
  if (builtIn.fromBase64) return builtIn.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
