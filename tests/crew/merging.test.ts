import { expect, test, vi } from "vitest";
import { offer } from "../../worker/crew/merging.ts";

test.each([
  ["the forge's own issue by its number", "7", false, "https://forge.example/7", "Closes #7"],
  ["another tracker's by its address", "7", true, "https://tracker.example/7", "Closes https://tracker.example/7"],
  ["one that has no address in words", "7", true, undefined, "Closes issue 7"],
  ["one that has a key by that", "ENG-7", true, undefined, "Closes ENG-7"],
])("a pull request names %s", async (_, issue, isTrackerApart, url, body) => {
  const open = vi.fn(async () => ({ id: "1" }));
  const forge = async () => ({ pulls: { open }, issues: { view: async () => ({ url }) }, isTrackerApart });
  await offer({ host: { forge, repository: { push: async () => {} } } } as never, { issue } as never, "commit");
  expect(open).toHaveBeenCalledWith(expect.objectContaining({ body }));
});
