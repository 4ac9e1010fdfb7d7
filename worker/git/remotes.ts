// Fetching and pushing. isomorphic-git speaks the protocol, and the host carries each round of it.

import * as git from "isomorphic-git";
import { joinBytes, toBytes, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { GitService } from "../ports/git.ts";
import { nameOf } from "../workspace/paths.ts";
import { type Address, parseAddress } from "./address.ts";
import { track, upstreamOf } from "./branches.ts";
import { headFiles } from "./changes.ts";
import { diverge } from "./graph.ts";
import type { Place } from "./objects.ts";
import { prune, usualRefspec } from "./prune.ts";
import { checkName, HEADS, isRefName, REMOTES, type Repository, refused } from "./repository.ts";

/** isomorphic-git wants an address, and is never told the real one. */
const STAND_IN = "https://remote.invalid";
const FETCHED = /^(?:objects\/pack\/|refs\/(?:remotes|tags)\/|shallow$)/;
const MAX_REMARK_CHARACTERS = 2000;

export interface Push {
  readonly address: Address;
  readonly branch: string;
  readonly commit: string;
}

/** Each of the two may throw, and then nothing is sent. */
export interface Leave {
  readonly signal?: AbortSignal;
  readonly beforeFetch?: (address: Address) => Promise<void>;
  readonly beforePush?: (push: Push) => Promise<void>;
}

export interface Fetched {
  readonly remote: string;
  /** The branch that a clone starts on. */
  readonly defaultBranch?: string;
  /** The remote's branches that have moved. */
  readonly updated: readonly string[];
}

export interface Pushed {
  readonly remote: string;
  readonly branch: string;
  readonly commit: string;
  readonly wasThere: boolean;
  /** What the server said, such as where to open a pull request. */
  readonly remarks: string;
}

function carrier({ host }: Repository, { text }: Address, service: GitService, signal?: AbortSignal): git.HttpClient {
  if (!host) throw new BothyError("git-unsupported", "Git remotes cannot be reached from here.");
  let advertisement: Promise<Uint8Array> | undefined;
  return {
    request: async ({ url, body }) => {
      advertisement ??= host.exchange(text, service, undefined, signal);
      const parts: Uint8Array[] = [];
      for await (const part of body ?? []) parts.push(part);
      const bytes = await (body ? host.exchange(text, service, joinBytes(parts), signal) : advertisement);
      const headers = { "content-type": `application/x-${service}-${body ? "result" : "advertisement"}` };
      return { url, statusCode: 200, statusMessage: "OK", headers, body: [bytes] as never };
    },
  };
}

/** isomorphic-git cannot fetch from a remote whose HEAD is unborn, so it is shown one. */
function withHead(http: git.HttpClient, oid: string): git.HttpClient {
  return {
    request: async (request) => {
      const response = await http.request(request);
      if (request.body) return response;
      const [bytes] = response.body as unknown as [Uint8Array];
      return { ...response, body: [bytes.subarray(0, -"0000".length), toBytes(`0032${oid} HEAD\n0000`)] as never };
    },
  };
}

async function addressOf(repository: Repository, remote: string, key = "url"): Promise<Address> {
  const stored = (await repository.own(`remote.${remote}.${key}`)) ?? (await repository.own(`remote.${remote}.url`));
  if (!stored) throw new BothyError("git-address", `There is no remote named ${remote}.`);
  return parseAddress(stored, true);
}

export async function usualRemote(repository: Repository): Promise<string> {
  return (await upstreamOf(repository, (await repository.head()).branch ?? "HEAD"))?.remote ?? "origin";
}

/** With no address, removes it. */
export async function setRemote(repository: Repository, remote: string, address: string | undefined): Promise<void> {
  if (checkName(remote, "remote").includes("/")) throw new BothyError("git-name", "A remote's name has no slash.");
  const isThere = (await repository.own(`remote.${remote}.url`)) !== undefined;
  if (address !== undefined) {
    await repository.set(`remote.${remote}.url`, parseAddress(address).text);
    if (!isThere) await repository.set(`remote.${remote}.fetch`, usualRefspec(remote));
    return;
  }
  if (!isThere) throw new BothyError("git-address", `There is no remote named ${remote}.`);
  await git.deleteRemote({ ...repository.place, remote });
  for (const name of await git.listRefs({ ...repository.place, filepath: REMOTES + remote }))
    await git.deleteRef({ ...repository.place, ref: `${REMOTES}${remote}/${name}` });
}

export async function fetchFrom(
  repository: Repository,
  remote: string,
  leave: Leave,
  depth?: number,
): Promise<Fetched> {
  const { place, draft, isPersons } = repository;
  const address = await addressOf(repository, remote);
  await leave.beforeFetch?.(address);
  const http = carrier(repository, address, "git-upload-pack", leave.signal);
  const refs = await git.listServerRefs({ http, url: STAND_IN, protocolVersion: 1, symrefs: true });
  const names = refs.flatMap(({ ref, target = ref }) => [ref, target]).filter((name) => name !== "HEAD");
  if (!names.every(isRefName))
    throw new BothyError("git-remote", `${address.host} names a ref that Git does not allow.`);
  if (refs.some(({ oid }) => oid.length !== 40))
    throw new BothyError("git-unsupported", "A SHA-256 repository is not supported.");
  const heads = refs.filter(({ ref }) => ref.startsWith(HEADS));
  const tip = refs.find(({ ref }) => ref === "HEAD");
  const first = heads.find(({ ref }) => ref === tip?.target) ?? heads.find(({ oid }) => oid === tip?.oid) ?? heads[0];
  if (!first) return { remote, updated: [] };
  const updated: string[] = [];
  for (const { ref, oid } of heads) {
    const name = `${remote}/${ref.slice(HEADS.length)}`;
    if ((await repository.resolve(REMOTES + name)) !== oid) updated.push(name);
  }
  const earlier = new Set(draft.written);
  await prune(
    repository,
    remote,
    heads.map(({ ref }) => ref.slice(HEADS.length)),
  );
  await git.fetch({
    ...place,
    http: tip ? http : withHead(http, first.oid),
    url: STAND_IN,
    corsProxy: "",
    remote,
    remoteRef: first.ref,
    depth,
    // Tags are the repository's own, so an agent's change to them would wait for a person.
    tags: isPersons && depth === undefined,
  });
  await repository.packedRefs.checkUnchanged();
  const stray = draft.written.find((name) => !earlier.has(name) && !FETCHED.test(name));
  if (stray) throw new BothyError("git-unsupported", `The remote's refspec would overwrite ${stray}.`);
  // A transfer that was cut short must not leave refs to commits that never came.
  for (const name of updated) {
    const oid = await repository.resolve(REMOTES + name);
    if (oid) await git.readCommit({ ...place, oid });
  }
  return { remote, defaultBranch: first.ref.slice(HEADS.length), updated };
}

/** Git LFS uploads from a hook, so a push without it would leave pointers to nothing. */
async function checkNoLfs(repository: Repository): Promise<void> {
  for (const [path, { oid }] of await headFiles(repository)) {
    const rules = nameOf(path) === ".gitattributes" ? toText(await repository.objects.read(oid)) : "";
    if (/^[^#\n]*\sfilter=lfs\b/m.test(rules))
      throw new BothyError("git-unsupported", `${path} turns on Git LFS, which is not supported.`);
  }
}

/** isomorphic-git would walk all of history for a push, so it is told that the repository is shallow. */
async function endingAt({ place, draft }: Repository, floor: readonly string[]): Promise<Place> {
  const shallow = [await draft.text("shallow"), ...floor].join("\n");
  const { promises } = place.fs;
  const readFile = async (path: string, options: unknown): Promise<unknown> =>
    path === `${place.gitdir}/shallow` ? shallow : promises.readFile(path, options);
  return { ...place, fs: { promises: { ...promises, readFile } } };
}

/** The current branch goes to the branch of the same name, and only if that loses nothing there. */
export async function pushTo(repository: Repository, remote: string, leave: Leave): Promise<Pushed> {
  const { branch, oid: commit } = await repository.head();
  if (!branch || !commit) throw refused(branch ? "There is no commit to push yet." : "HEAD is on no branch.");
  await checkNoLfs(repository);
  const address = await addressOf(repository, remote, "pushurl");
  await leave.beforePush?.({ address, branch, commit });
  const http = carrier(repository, address, "git-receive-pack", leave.signal);
  const ref = HEADS + branch;
  const refs = await git.listServerRefs({ http, url: STAND_IN, protocolVersion: 1, forPush: true });
  const theirs = refs.find((each) => each.ref === ref)?.oid;
  let remarks = "";
  if (theirs !== commit) {
    const isKnown = theirs && (await git.readCommit({ ...repository.place, oid: theirs }).catch(() => undefined));
    const apart = isKnown ? await diverge(repository, commit, theirs) : undefined;
    if (theirs && !apart?.bases.includes(theirs))
      throw new BothyError(
        "git-behind",
        `${remote}/${branch} has commits that ${branch} lacks, and a push is never forced.`,
      );
    const onMessage = (line: string): void => {
      remarks = (remarks + line).slice(-MAX_REMARK_CHARACTERS);
    };
    const place = await endingAt(repository, apart?.floor ?? []);
    await git
      .push({ ...place, http, url: STAND_IN, corsProxy: "", remote, ref, remoteRef: ref, onMessage })
      .catch((cause: unknown) => {
        if (!(cause instanceof git.Errors.GitPushError)) throw cause;
        const why = cause.data.result.refs[ref]?.error ?? cause.data.result.error;
        throw new BothyError("git-remote", `${address.host} refused the push: ${why}. ${remarks}`.trim(), { cause });
      });
  }
  await repository.draft.write(`${REMOTES}${remote}/${branch}`, `${commit}\n`);
  await track(repository, branch, { remote, branch });
  return { remote, branch, commit, wasThere: theirs === commit, remarks: remarks.trim() };
}
