// A Worker that matches files for a search.

import { type Batch, scan } from "../../worker/agent/search/scan.ts";

addEventListener("message", ({ data }: MessageEvent<Batch>) => postMessage(scan(data)));
