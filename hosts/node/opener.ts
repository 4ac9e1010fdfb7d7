// The program that hands an address to whatever the system opens it with.

/** No shell reads the address. Explorer would cut it at `=` or `?`. */
export function openerOf(address: string, isInBackground = false): [program: string, args: string[]] {
  if (process.platform === "darwin") return ["open", isInBackground ? ["-g", address] : [address]];
  if (process.platform === "win32") return ["rundll32", ["url.dll,FileProtocolHandler", address]];
  return ["xdg-open", [address]];
}
