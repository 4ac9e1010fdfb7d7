// Picks out of a secret file the values that are worth hiding wherever else they turn up.

/** As in .env, JSON, YAML, TOML and INI files. */
const SETTING = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/g;
const SECRET_NAME = /key|token|secret|pass|pwd|credential|auth|salt|signature/i;
const PASSWORD_IN_URL = /:\/\/[^\s:/@]*:([^\s/@]+)@/g;
/** As in .netrc and .pgpass. */
const BARE_PASSWORDS = [/\bpassword[ \t]+([^\s=:]\S*)/g, /^(?:[^\s:=]+:){4}(\S+)/gm];
const ADDRESS = /^\w+:\/\//;
const PATH_OR_VARIABLE = /^[.~]*\/|^\$[{(]|^\$[A-Z_]+(?![\w$])/;
/** One key in 64 starts with a slash. */
const BASE64 = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/=]{32,}$/;

const looksRandom = (value: string): boolean =>
  value.length >= 20 && /\d/.test(value) && /[a-z]/i.test(value) && !/\s/.test(value);

/** Hiding a value such as `postgres` or `production` would blot out ordinary text, and protect nothing. */
function worthHiding(name: string, value: string): string[] {
  // The address of a webhook is its password.
  if (ADDRESS.test(value)) return value.split(/[/?&=@:#]/).filter((part) => !part.includes(".") && looksRandom(part));
  if (PATH_OR_VARIABLE.test(value) && !BASE64.test(value)) return [];
  const isWord = /^([a-z]{0,15}|[A-Z]{0,15})$/.test(value);
  return (SECRET_NAME.test(name) ? value.length >= 8 && !isWord : looksRandom(value)) ? [value] : [];
}

const passwordsIn = (text: string, forms: readonly RegExp[]): string[] =>
  forms.flatMap((form) => [...text.matchAll(form)].flatMap(([, value = ""]) => worthHiding("password", value)));

export function valuesIn(text: string): string[] {
  const settings = [...text.matchAll(SETTING)].flatMap(([, name = "", ...forms]) => worthHiding(name, forms.join("")));
  const whole = /^[^\s=]+=*$/.test(text.trim()) ? worthHiding("key", text.trim()) : [];
  return [...settings, ...passwordsIn(text, [PASSWORD_IN_URL, ...BARE_PASSWORDS]), ...whole];
}

/** Git's config is no secret file, since Git must read it, but a remote's address or header may hold a password. */
export const valuesInGitConfig = (text: string): string[] =>
  passwordsIn(text, [PASSWORD_IN_URL, /authorization:[ \t]*\w+[ \t]+([^\s"]+)/gi]);
