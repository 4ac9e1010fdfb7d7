// Carries Git's protocol for the operator's browser, where a server does not answer pages or speaks only SSH.

import { z } from "zod";
import { gitHostWith } from "../../node/git/host.ts";
import { type Module, route } from "../route.ts";
import { bytes, credential, path } from "../shapes.ts";

const SERVICES = ["git-upload-pack", "git-receive-pack"] as const;

export const gitRoutes: Module = () => [
  route(
    "POST /api/git/exchange",
    {
      about: "Make one round of Git's smart protocol with a remote, and give {answer}",
      needs: "operator",
      input: { address: path, service: z.enum(SERVICES), request: bytes.optional(), credential: credential.optional() },
    },
    async ({ address, service, request, credential }) => ({
      answer: await gitHostWith(credential).exchange(address, service, request),
    }),
  ),
];
