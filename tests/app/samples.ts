// Small files and edits that several of the app's tests use.

export const BROKEN = "    share = total // people\n    return [share] * people";
export const MENDED =
  "    share, spare = divmod(total, people)\n    return [share + (n < spare) for n in range(people)]";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** Its reader finds the objects without a table of them. */
export const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 60>> stream
1 0 0 rg 0 0 50 50 re f BT /F 12 Tf 20 70 Td (Corrour) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
