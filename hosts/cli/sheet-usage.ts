// The usage of `bothy sheet`.

import { Argument, type Command, Option } from "commander";
import { SHEET_ACTIONS } from "../../worker/sheets/edit/actions.ts";
import { gather, lazily } from "./frame.ts";

const commands = (): Promise<typeof import("./commands/sheet.ts")> => import("./commands/sheet.ts");

export function addSheetCommands(program: Command): void {
  const sheet = program.command("sheet").description("read and edit workbooks and CSV files, cell by cell");
  const command = (name: string, description: string, example: string): Command =>
    sheet
      .command(name)
      .description(description)
      .argument("<file>")
      .option("--separator <character>", "for CSV: what separates fields; \\t is a tab")
      .addOption(new Option("--decimal <mark>", "for CSV: the decimal mark").choices([".", ","]))
      .addOption(
        new Option("--dates <order>", "for CSV: whether the day or the month comes first").choices(["dmy", "mdy"]),
      )
      .option("--encoding <name>", "for CSV that is not UTF-8 or UTF-16, such as windows-1252")
      .option("--json", "print JSON")
      .addHelpText("after", `\nExample:\n  bothy sheet ${name} ${example}`);

  command("show", "show the cells", "budget.xlsx --sheet Costs --range A1:F20")
    .option("--sheet <name>", "only this sheet")
    .option("--range <range>", "only this range")
    .option("--formulas", "show formulas in place of their results")
    .option("--recalc", "calculate every formula, whatever the file stored")
    .action(lazily(async () => (await commands()).show));
  command(
    "set",
    "set a cell as if typing into it; a file that does not exist is made",
    "budget.xlsx 'Costs!D2' '=B2*C2'",
  )
    .argument("<cell>")
    .argument("<value>")
    .option("--reason <text>", "say why, for the receipt")
    .action(lazily(async () => (await commands()).set));
  command(
    "edit",
    "tidy, sort, format or move a range, or change the rows, columns or sheets",
    "sales.xlsx delete-duplicates A:E",
  )
    .addArgument(new Argument("<action>", "what to do").choices(SHEET_ACTIONS))
    .argument("<range>", "such as A2:F9, 3:5, Costs!B:C or a sheet's name")
    .option("--to <place>", "the cell to copy or move to, or a sheet's new name")
    .option("--by <column>", "sort by this column's letter; C:desc puts the largest first", gather)
    .option("--width <characters>", "for width")
    .option("--format <code>", "for format: a number format, such as #,##0.00 or yyyy-mm-dd")
    .option("--bold", "for format: make it bold")
    .option("--reason <text>", "say why, for the receipt")
    .action(lazily(async () => (await commands()).edit));
  command("audit", "list errors, broken patterns and hard-coded values", "budget.xlsx")
    .option("--sheet <name>", "only this sheet")
    .action(lazily(async () => (await commands()).audit));
  command("export", "write a sheet as .csv or .tsv, or a CSV file as .xlsx", "budget.xlsx costs.csv --sheet Costs")
    .argument("<output>")
    .option("--sheet <name>", "this sheet, and not the first")
    .action(lazily(async () => (await commands()).exportTo));
}
