// Takes the place of hosts/browser/workspace-list.ts in the page, so that Bothy's screens list the phone's workspaces.

import type * as Browser from "../../hosts/browser/workspace-list.ts";
import type { MobileDevice } from "../channel/device.ts";

let device: MobileDevice;

export function listFrom(given: MobileDevice): void {
  device = given;
}

export const storageKeyOf: typeof Browser.storageKeyOf = (id) => `bothy/workspace/${id}`;
export const listWorkspaces: typeof Browser.listWorkspaces = () => device.workspaces();
export const findWorkspace: typeof Browser.findWorkspace = async (wanted) =>
  (await device.workspaces()).find(({ id }) => id === wanted);
export const putWorkspace: typeof Browser.putWorkspace = ({ id, name }) => device.putWorkspace({ id, name });
export const deleteWorkspace: typeof Browser.deleteWorkspace = (id) => device.deleteWorkspace(id);
