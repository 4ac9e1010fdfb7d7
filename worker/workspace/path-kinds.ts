// The kinds of path that get special treatment. Case is ignored, because many hosts ignore it.

function anyOf(...patterns: readonly string[]): RegExp {
  return new RegExp(`(?:^|/)(?:${patterns.join("|")})(?=/|$)`, "iu");
}

const SECRET_FILE = anyOf(
  String.raw`\.env(?:[.-][^/]*)?$`,
  String.raw`[^/]+\.(?:env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfstate)$`,
  "id_(?:rsa|dsa|ecdsa|ed25519)[^/.]*$",
  String.raw`\.(?:envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)$`,
  String.raw`(?:\.?credentials|secrets?)\.(?:json|ya?ml|toml)$`,
  String.raw`\.(?:ssh|gnupg|aws|kube|docker)/[^/]+`,
);
const TEMPLATE = /[.-](?:example|sample|template|dist)$|(?:^|\/)(?:example|sample|template)\.env$/i;

const RUNS_CODE = anyOf(
  String.raw`\.(?:bothy|vscode|idea|zed|devcontainer|claude|codex|cursor|gemini|opencode|husky|githooks)`,
  String.raw`\.(?:mcp\.json|envrc|gitconfig|gitmodules|pre-commit-config\.yaml|exrc|nvim\.lua|dir-locals\.el)`,
  String.raw`\.(?:bashrc|bash_profile|profile|zshrc|zshenv|zprofile|ssh)`,
  String.raw`opencode\.jsonc?|\.?lefthook\.ya?ml|[^/]+\.code-workspace`,
  // A `.git` that is a file or a link points Git at another folder's hooks.
  String.raw`\.git$`,
  String.raw`\.git/(?:.+/)?(?:config|config\.worktree|commondir|hooks|info/attributes|git-rebase-todo)`,
);
const SAMPLE_HOOK = /(?:^|\/)\.git\/hooks\/[^/]+\.sample$/;

const CACHE_FOLDER = anyOf(
  "node_modules",
  String.raw`\.venv`,
  "__pycache__",
  String.raw`\.(?:pytest|mypy|ruff)_cache`,
  String.raw`\.tox`,
);
const GIT_FOLDER = anyOf(String.raw`\.git`);
const GIT_REF = anyOf(String.raw`\.git/(?:.+/)?(?:HEAD|packed-refs|refs/.+|reftable/.+)$`);

/** The path up to the end of the first match. */
function upTo(pattern: RegExp, path: string): string | undefined {
  const match = pattern.exec(path);
  return match ? path.slice(0, match.index + match[0].length) : undefined;
}

/** Such as `.env.example`. */
export const isTemplate = (path: string): boolean => TEMPLATE.test(path);

/** For a file; a folder is never secret. */
export function isSecret(path: string): boolean {
  return SECRET_FILE.test(path) && !isTemplate(path);
}

/** Whether a file or link here could make the host run code, or loosen policy. */
export function runsCode(path: string): boolean {
  // macOS ignores some invisible characters in names.
  const visible = path.replace(/\p{Cf}/gu, "");
  return RUNS_CODE.test(visible) && !SAMPLE_HOOK.test(visible);
}

/** The dependency or cache folder that holds or is the path. Cargo's `target` takes a look at its neighbours. */
export function cacheFolderOf(path: string): string | undefined {
  return upTo(CACHE_FOLDER, path);
}

export function gitFolderOf(path: string): string | undefined {
  return upTo(GIT_FOLDER, path);
}

export function isGitRef(path: string): boolean {
  return GIT_REF.test(path);
}

export function isGitIndex(path: string): boolean {
  return path === `${gitFolderOf(path)}/index`;
}
