import axe from "axe-core";
import type { App } from "./drive.ts";

/** Serious findings of axe's, and a page that is wider than its screen. */
export async function faultsOf({ page }: App) {
  if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);
  const { violations } = (await page.evaluate(
    "axe.run({ resultTypes: ['violations'], iframes: false })",
  )) as axe.AxeResults;
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const faults = serious.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`),
  );
  const isWide = await page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll(".page, .thread > .scroll")].some(
      (each) => each.scrollWidth > each.clientWidth,
    ),
  );
  return isWide ? [...faults, "It scrolls sideways."] : faults;
}
