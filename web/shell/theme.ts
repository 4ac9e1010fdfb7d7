// Light, dark, or whichever the system has.

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const storedTheme = (): Theme => THEMES.find((theme) => theme === localStorage.getItem("theme")) ?? "system";

export function applyTheme(theme: Theme): void {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.scheme = theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
  // The terminal paints itself, so it has to be told.
  dispatchEvent(new Event("themechange"));
}

systemIsDark.addEventListener("change", () => applyTheme(storedTheme()));
