// The app's languages. Each area keeps its own table of strings, which loads with it and cannot lack a translation.

import { storedChoice } from "./store.ts";

export const LANGUAGES = ["en", "zh-CN"] as const;
export type Language = (typeof LANGUAGES)[number];
export const LANGUAGE_NAMES: Readonly<Record<Language, string>> = { en: "English", "zh-CN": "简体中文" };

export const language = storedChoice("language", LANGUAGES, navigator.language.startsWith("zh") ? "zh-CN" : "en");

/** For dates and numbers. It keeps the person's region, where their browser speaks the app's language. */
export const locale = (): string =>
  navigator.language.startsWith(`${language.get()}-`) ? navigator.language : language.get();

/** In the order of `LANGUAGES`. */
type Wording = readonly [english: string, chinese: string];
type Table = Record<string, Wording | ((...values: never[]) => Wording)>;

export type Strings<T extends Table> = {
  readonly [Key in keyof T]: T[Key] extends (...values: infer Values) => Wording
    ? (...values: Values) => string
    : string;
};

const pick = (wording: Wording): string => wording[LANGUAGES.indexOf(language.get())] as string;

/** Read a string while rendering, never when a module loads: it follows the language of that moment. */
export function strings<T extends Table>(table: T): Strings<T> {
  return new Proxy(table, {
    get: (_, key: string) => {
      const entry = table[key];
      return typeof entry === "function" ? (...values: never[]) => pick(entry(...values)) : entry && pick(entry);
    },
  }) as unknown as Strings<T>;
}

/** For English: "1 file", "2 files". */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
