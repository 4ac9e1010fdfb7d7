// Picks the viewer for a file. The first that matches wins, and each loads when it is first needed.

import { File, FileCode, FileImage, FileSpreadsheet, FileText, type LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { lazy } from "../parts/lazy.tsx";
import type { Place } from "../shell/view.ts";

export interface ViewerProps {
  /** It never changes: a renamed file gets a new viewer. */
  readonly path: string;
  /** Its tab is in front. A viewer stays mounted behind others. */
  readonly isActive: boolean;
  readonly place?: Place;
}

export interface Viewer {
  readonly paths: RegExp;
  readonly icon: LucideIcon;
  readonly Screen: ComponentType<ViewerProps>;
}

const TEXT: Viewer = { paths: /(?:)/, icon: File, Screen: lazy(() => import("../editor/text-viewer.tsx")) };

const VIEWERS: readonly Viewer[] = [
  {
    paths: /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i,
    icon: FileImage,
    Screen: lazy(() => import("./image-viewer.tsx")),
  },
  { paths: /\.pdf$/i, icon: FileText, Screen: lazy(() => import("./pdf-viewer.tsx")) },
  { paths: /\.(xls[xm]?|[ct]sv)$/i, icon: FileSpreadsheet, Screen: lazy(() => import("../sheets/sheet-viewer.tsx")) },
  { paths: /\.(md|markdown)$/i, icon: FileText, Screen: lazy(() => import("../documents/document-viewer.tsx")) },
  { ...TEXT, paths: /\.(txt|rst)$/i, icon: FileText },
  {
    ...TEXT,
    paths: /\.(py|[cm]?[jt]sx?|json|[ch](pp)?|go|rs|java|sh|html|css|lua|rb|sql|toml|ya?ml)$/i,
    icon: FileCode,
  },
];

export const viewerFor = (path: string, asText = false): Viewer =>
  (!asText && VIEWERS.find(({ paths }) => paths.test(path))) || TEXT;

export const hasOwnViewer = (path: string): boolean => viewerFor(path).Screen !== TEXT.Screen;
