// The shapes of well-known keys and tokens.

export const TOKEN_SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]{64,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
  /\bsk-(?=[\w-]{0,60}\d)[\w-]{32,}/,
  /\b[sr]k_live_\w{24,}/,
  /\b(?:gh[pousr]_|npm_)[A-Za-z0-9]{36,}/,
  /\bgithub_pat_\w{50,}/,
  /\bglpat-[\w-]{20,}/,
  /\bxox[abprs]-[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
];
